// Brings node_modules in line with the lock file.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { node, npm, ROOT } from '../dev/run.mjs';

const CLAUDE_PACKAGE = join(ROOT, 'node_modules/@anthropic-ai/claude-code');
/** Until its install script has run, `claude` is a stub of a few lines; the real one has hundreds of megabytes. */
const MAX_STUB_BYTES = 100_000;

export function installDependencies() {
  if (isStale()) npm('ci', '--include=dev', '--include=optional', '--no-audit', '--no-fund');
  // npm may be set not to run install scripts.
  if (!hasClaude()) node(join(CLAUDE_PACKAGE, 'install.cjs'));
  if (!hasClaude()) throw new Error('The pinned `claude` could not be installed. Delete node_modules and try again.');
}

/** npm writes its own lock file into node_modules last, so an install that was cut off has none. */
function isStale() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(join(ROOT, record))) return true;
  const packagesIn = (file) => JSON.parse(readFileSync(join(ROOT, file), 'utf8')).packages;
  const installed = packagesIn(record);
  return Object.entries(packagesIn('package-lock.json')).some(([path, { version, optional }]) =>
    path in installed ? installed[path].version !== version : path !== '' && !optional,
  );
}

function hasClaude() {
  return statSync(join(CLAUDE_PACKAGE, 'bin/claude.exe'), { throwIfNoEntry: false })?.size > MAX_STUB_BYTES;
}
