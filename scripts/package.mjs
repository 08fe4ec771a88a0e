// `npm run package`: builds belay-<version>.vsix. `--dist DIR` packs an existing build; `--out FILE` names the result.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installDependencies } from './dependencies.mjs';
import { main, node, ROOT } from '../dev/run.mjs';

await main(async () => {
  const { values } = parseArgs({ options: { dist: { type: 'string' }, out: { type: 'string' } } });
  const { name, version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  installDependencies();
  if (!values.dist) node('esbuild.mjs');
  const { packageExtension } = await import('../dev/vsix.mjs');
  await packageExtension(resolve(ROOT, values.dist ?? 'dist'), resolve(ROOT, values.out ?? `${name}-${version}.vsix`));
});
