import { realpathSync } from 'node:fs';
import { sep } from 'node:path';
import { ifExists } from './files';

/** Sessions are kept under real paths, so a folder reached through a link is still their project. */
export function realPath(path: string): string {
  return ifExists(() => realpathSync.native(path)) ?? path;
}

/** Whether the path is the folder, or lies beneath it. */
export function isWithin(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder + sep);
}
