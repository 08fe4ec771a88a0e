// Finds `claude` where users really install it. An editor started from a dock has only the system's PATH.
import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { text } from 'node:stream/consumers';
import which from 'which';
import { BelayError } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';
import { listFolder, readText } from '../../system/files';
import { homeOf, pathVariableOf } from './environment';

/** A login shell that takes longer is probably waiting for input. */
const LOGIN_SHELL_MS = 5_000;
const NODE_SHEBANG = '#!/usr/bin/env node';
const SHIM = /\.(cmd|bat)$/i;
/** Yarn's shim starts another shim. A longer chain than this is a loop. */
const MAX_SHIMS = 3;

export interface Program {
  /** As found, for the user to read. */
  path: string;
  command: string;
  /** Come before `claude`'s own arguments. */
  args: string[];
  /** The client's, with what this installation needs on its PATH. */
  environment: Environment;
}

/** `named` is the setting, if any; `lastUsed` is tried before the slow ways of looking. */
export async function locateClaude(environment: Environment, named: string, lastUsed?: string): Promise<Program> {
  const home = homeOf(environment);
  const path = environment[pathVariableOf(environment)] ?? '';
  const chosen = (environment.BELAY_CLAUDE || named).replace(/^~(?=[\\/])/, () => home);
  const name = chosen || 'claude';
  if (/[\\/]/.test(name) && !isAbsolute(name)) throw missing(`"${name}" is a relative path. Give the whole path`);

  const found = isAbsolute(name)
    ? await which(name, { nothrow: true })
    : ((await find(name, path)) ??
      (lastUsed && !chosen ? await which(lastUsed, { nothrow: true }) : null) ??
      (await findOffPath(name, environment)));
  if (found) return asProgram(found, environment);
  if (chosen) throw missing(`There is no program at "${chosen}". Install Claude Code there, or correct the path`);
  throw missing(
    `Claude Code was not found on PATH, on your login shell's PATH, or in ${usualFolders(environment).join(', ')}. Install it, or give its path`,
  );
}

function missing(problem: string): BelayError {
  return new BelayError(
    `${problem} in the setting belay.claudePath (BELAY_CLAUDE on the command line).`,
    'claude-missing',
  );
}

/** Only absolute folders: a relative one would let a repository supply its own `claude`. */
async function find(name: string, path: string): Promise<string | null> {
  for (const folder of path.split(delimiter).filter((entry) => isAbsolute(entry))) {
    const found = await which(join(folder, name), { nothrow: true });
    if (found) return found;
  }
  return null;
}

async function findOffPath(name: string, environment: Environment): Promise<string | null> {
  return (await find(name, await loginShellPath(environment))) ?? find(name, usualFolders(environment).join(delimiter));
}

function usualFolders(environment: Environment): string[] {
  const home = homeOf(environment);
  const own = [join(home, '.local', 'bin'), join(home, '.claude', 'local')];
  if (process.platform === 'win32') return [...own, join(environment.APPDATA ?? join(home, 'AppData/Roaming'), 'npm')];
  const nvm = join(environment.NVM_DIR ?? join(home, '.nvm'), 'versions', 'node');
  const newestFirst = listFolder(nvm).sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  return [...own, ...newestFirst.map((version) => join(nvm, version, 'bin')), '/opt/homebrew/bin', '/usr/local/bin'];
}

function loginShellPath(environment: Environment): Promise<string> {
  const shell = environment.SHELL;
  if (!shell || process.platform === 'win32') return Promise.resolve('');
  // `env` prints PATH the same way in every shell, fish included.
  const options = { env: environment, timeout: LOGIN_SHELL_MS, killSignal: 'SIGKILL' } as const;
  return new Promise((resolve) => {
    const child = execFile(shell, ['-i', '-l', '-c', 'echo; /usr/bin/env'], options, (_error, stdout) =>
      resolve(/^PATH=(.*)$/m.exec(stdout)?.[1] ?? ''),
    );
    child.stdin?.end();
  });
}

async function asProgram(path: string, environment: Environment): Promise<Program> {
  const variable = pathVariableOf(environment);
  const folders = environment[variable] ?? '';
  const target = behindShims(path);
  const needsNode = target === path ? await isNodeScript(path) : !/\.exe$/i.test(target);
  if (!needsNode) return { path, command: target, args: [], environment };

  // The Node beside it, as under nvm, is the one that it was installed for.
  const node = (await find('node', dirname(path) + delimiter + folders)) ?? (await findOffPath('node', environment));
  if (!node) throw missing(`${path} needs Node, which was not found. Install Node, or give the path of another claude`);
  const onPath = folders.split(delimiter).includes(dirname(node));
  const withNode = onPath ? folders : [dirname(node), folders].filter(Boolean).join(delimiter);
  return { path, command: node, args: [target], environment: { ...environment, [variable]: withNode } };
}

async function isNodeScript(path: string): Promise<boolean> {
  return (await text(createReadStream(path, { end: NODE_SHEBANG.length - 1 }))) === NODE_SHEBANG;
}

function behindShims(path: string, depth = 0): string {
  if (!SHIM.test(path)) return path;
  const target = depth < MAX_SHIMS && shimTarget(readText(path) ?? '');
  if (!target) throw missing(`Belay cannot tell what ${path} starts. Give the path of claude.exe`);
  return behindShims(join(dirname(path), target), depth + 1);
}

/** What a Windows `.cmd` shim of npm, pnpm or Yarn starts, relative to itself. Running the shim would need a shell. */
export function shimTarget(shim: string): string | undefined {
  return /"%(?:dp0%|~dp0)\\?([^"]+)"\s+%\*/.exec(shim)?.[1]?.replaceAll('\\', '/');
}
