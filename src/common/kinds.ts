import type { Kind } from '../protocol/session';

export function isBridge(kind: Kind): boolean {
  return kind === 'server' || kind === 'interactive';
}

export function hasTerminal(kind: Kind): boolean {
  return kind === 'terminal' || kind === 'interactive';
}
