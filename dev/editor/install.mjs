// Fetches an editor into a cache that every clone shares.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import lockfile from 'proper-lockfile';

const CODE_SERVER_VERSION = '4.114.0';
/** The VS Code inside that code-server, so that both launchers meet the same workbench. */
const DESKTOP_VERSION = '1.114.0';
/** Another clone may be installing: wait out a slow download, ten minutes in all. */
const LOCK_RETRIES = { retries: 600, factor: 1, minTimeout: 1000 };

export const CACHE = join(homedir(), '.cache/belay-dev');
const PREFIX = join(CACHE, `code-server-${CODE_SERVER_VERSION}`);
/** A conda environment cannot be renamed into place, so this file marks it as unfinished instead. */
const UNFINISHED = `${PREFIX}.unfinished`;

export function cachedCodeServer() {
  const command = join(PREFIX, 'bin/code-server');
  return existsSync(command) && !existsSync(UNFINISHED) ? command : undefined;
}

export async function installCodeServer(micromamba) {
  mkdirSync(CACHE, { recursive: true });
  const unlock = await lockfile.lock(PREFIX, { realpath: false, retries: LOCK_RETRIES });
  try {
    if (!cachedCodeServer()) await createEnvironment(micromamba);
    return cachedCodeServer();
  } finally {
    await unlock();
  }
}

async function createEnvironment(micromamba) {
  console.log(`Installing code-server ${CODE_SERVER_VERSION} from conda-forge into ${PREFIX}`);
  writeFileSync(UNFINISHED, '');
  rmSync(PREFIX, { recursive: true, force: true });
  const args = ['create', '--yes', '--quiet', '--prefix', PREFIX, '--override-channels', '--channel', 'conda-forge'];
  const child = spawn(micromamba, [...args, `code-server=${CODE_SERVER_VERSION}`], { stdio: 'inherit' });
  const [code, signal] = await once(child, 'exit');
  if (code !== 0) throw new Error(`micromamba ended with ${code ?? signal}`);
  rmSync(UNFINISHED);
}

export async function downloadDesktop() {
  const { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  const executable = await downloadAndUnzipVSCode({ version: DESKTOP_VERSION, cachePath: CACHE });
  return { executable, cli: [resolveCliPathFromVSCodeExecutablePath(executable)] };
}
