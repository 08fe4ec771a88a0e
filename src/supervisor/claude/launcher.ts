// The command lines by which `claude` runs Belay's hooks and tools.
import { join } from 'node:path';
import type { Home } from '../../system/state/home';

const CMD = ['cmd.exe', '/d', '/c'];
/** Reading the input to its end spares `claude` a broken pipe. Paths arrive as arguments, never as shell text. */
const IF_ANY = 'for file in "$0"*; do [ -e "$file" ] && exec "$@"; done; exec cat >/dev/null';

/** Only cmd.exe can run the launcher on Windows. */
export function launcherCommand(home: Home, ...args: string[]): string[] {
  return [...(process.platform === 'win32' ? [...CMD, 'call'] : []), home.launcher, 'hook', ...args];
}

/** Runs the launcher only if the folder has a file whose name starts so. Looking takes a fraction of a start of Node. */
export function launcherCommandIfAny(folder: string, start: string, home: Home, ...args: string[]): string[] {
  const path = join(folder, start);
  const before =
    process.platform === 'win32' ? [...CMD, 'if', 'exist', `${path}*`, 'call'] : ['/bin/sh', '-c', IF_ANY, path];
  return [...before, home.launcher, 'hook', ...args];
}
