// A module hook that lets the benchmark import the product's TypeScript.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const options = { bundle: true, packages: 'external', platform: 'node', format: 'esm', write: false };
  const { outputFiles } = await build({ ...options, entryPoints: [fileURLToPath(url)] });
  return { format: 'module', source: outputFiles[0].text, shortCircuit: true };
}
