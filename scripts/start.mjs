// `npm start -- [FOLDER] [--demo]`: installs what it needs, and opens an editor with Belay in a profile of its own.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installDependencies } from './dependencies.mjs';
import { main, node } from '../dev/run.mjs';

const USAGE = `Usage: npm start -- [FOLDER] [--demo]

Opens an editor with Belay, in FOLDER or a sample. --demo uses a scripted model instead of your account.`;

await main(async () => {
  const { values, positionals } = parseArgs({ options: { demo: { type: 'boolean' } }, strict: false });
  if (values.help || values.h) return console.log(USAGE);
  if (positionals.length > 1 || Object.keys(values).some((name) => name !== 'demo')) throw new Error(USAGE);
  // npm runs scripts in the project's root, and tells where it was called from.
  const folder = positionals[0] && resolve(process.env.INIT_CWD ?? '.', positionals[0]);
  installDependencies();
  node('esbuild.mjs');
  const { tryOut } = await import('./start/try-out.mjs');
  await tryOut({ folder, demo: values.demo });
});
