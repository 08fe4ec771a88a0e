import { homedir } from 'node:os';
import { sep } from 'node:path';

/** Whether the path is the folder, or lies beneath it. */
export function isWithin(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder + sep);
}

export function shortPath(path: string): string {
  return isWithin(homedir(), path) ? `~${path.slice(homedir().length)}` : path;
}
