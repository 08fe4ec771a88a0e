import { homedir } from 'node:os';
import { isWithin } from '../system/paths';

export function shortPath(path: string): string {
  return isWithin(homedir(), path) ? `~${path.slice(homedir().length)}` : path;
}
