// `npm test`: installs what it needs, then runs every check. Arguments go to Vitest.
import { existsSync } from 'node:fs';
import { installDependencies } from './dependencies.mjs';
import { main, node, npm, run } from '../dev/run.mjs';

await main(async () => {
  installDependencies();
  await installEditor();
  npm('run', 'lint');
  node('node_modules/prettier/bin/prettier.cjs', '--check', '.');
  npm('run', 'typecheck');
  node('node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2));
});

async function installEditor() {
  const { findChromium, findTestEditor, NO_CHROMIUM } = await import('../dev/editor/find.mjs');
  const editor = await findTestEditor();
  console.log(`Editor: ${editor.cli.at(-1)}`);
  if (editor.kind !== 'code-server' || findChromium()) return;
  if (!existsSync('/etc/debian_version')) throw new Error(NO_CHROMIUM);
  if (process.getuid() !== 0) throw new Error(`${NO_CHROMIUM}\nFor example: sudo apt-get install chromium`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  run('apt-get', ['install', '-qq', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'], { env });
}
