// A git repository with the files of this one as they are now, and nothing installed or built.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { forShell } from '../../dev/run.mjs';
import { ROOT } from '../../dev/sandbox.mjs';

const run = promisify(execFile);

/** Most of an install goes on these, which only check the code. A build that came to need one would fail here. */
const FOR_CHECKS = /eslint|typescript|prettier|vitest|playwright|axe-core|fast-check|test-electron|agent-sdk|^@types\//;

/** `alsoUnused` names more development dependencies to leave out. */
export async function copyCheckout(box, alsoUnused = []) {
  const checkout = box.makeFolder('checkout');
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  for (const file of stdout.split('\0').filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(checkout, file));
  }
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  for (const name of Object.keys(manifest.devDependencies)) {
    if (FOR_CHECKS.test(name) || alsoUnused.includes(name)) delete manifest.devDependencies[name];
  }
  writeFileSync(join(checkout, 'package.json'), JSON.stringify(manifest));

  const git = (...args) => run('git', args, { cwd: checkout, env: { ...box.env, PATH: process.env.PATH } });
  await git('init');
  await git('add', '.');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '-m', 'All');
  return checkout;
}

/** npm keeps the real environment, which names its registry and its cache. It starts no `claude` and no editor. */
export function npm(cwd, ...args) {
  const env = { ...process.env, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
  return run(...forShell(['npm', ...args], { cwd, env, maxBuffer: Infinity }));
}
