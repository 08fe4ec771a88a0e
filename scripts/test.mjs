// `npm test`: installs what it needs, then runs every check. Arguments go to Vitest.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { installDependencies } from './dependencies.mjs';
import { forShell, main, ROOT, run } from '../dev/run.mjs';

const STATIC_CHECKS = ['npm run lint', 'npm run typecheck', 'npm exec -- prettier --check .'];

await main(async () => {
  installDependencies();
  await installEditor();
  const failures = (await Promise.all([...STATIC_CHECKS.map(check), runTests()])).filter(Boolean);
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
});

/** Runs beside the tests. If it fails, it says so at once and gives its output, for the end of the run. */
function check(command) {
  return new Promise((resolve) => {
    execFile(...forShell(command.split(' '), { cwd: ROOT, maxBuffer: Infinity }), (error, stdout, stderr) => {
      console.log(error ? `Failed: ${command}. Its output follows the tests.` : `Passed: ${command}`);
      resolve(error && `Failed: ${command}\n${stdout}${stderr}`.trimEnd());
    });
  });
}

async function runTests() {
  const args = ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)];
  const [code] = await once(spawn(process.execPath, args, { cwd: ROOT, stdio: 'inherit' }), 'exit');
  return code !== 0 && 'Failed: the tests, as shown above.';
}

async function installEditor() {
  const { findChromium, findTestEditor, NO_CHROMIUM } = await import('../dev/editor/find.mjs');
  const editor = await findTestEditor();
  console.log(`Editor: ${editor.cli.at(-1)}`);
  if (findChromium()) return;
  if (!existsSync('/etc/debian_version')) throw new Error(NO_CHROMIUM);
  const packages = ['chromium-headless-shell', 'fonts-dejavu-core'];
  if (process.getuid() !== 0) throw new Error(`${NO_CHROMIUM}\nFor example: sudo apt-get install ${packages[0]}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  run('apt-get', ['update', '-qq'], { env });
  run('apt-get', ['install', '-qq', '--no-install-recommends', ...packages], { env });
}
