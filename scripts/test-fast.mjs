// `npm run test:fast`: the type checker, and the tests that run in process. Arguments go to Vitest.
import { main, node, npm } from '../dev/run.mjs';
import { installDependencies } from './dependencies.mjs';

await main(() => {
  installDependencies();
  npm('run', 'typecheck');
  node('node_modules/vitest/vitest.mjs', 'run', '--project', 'unit*', ...process.argv.slice(2));
});
