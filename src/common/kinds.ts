import type { Kind, SessionView } from '../protocol/session';

export function isBridge(kind: Kind): boolean {
  return kind === 'server' || kind === 'interactive';
}

export function hasTerminal(kind: Kind): boolean {
  return kind === 'terminal' || kind === 'interactive';
}

export function isInTurn(session: Pick<SessionView, 'status'> | undefined): boolean {
  return session?.status === 'working' || session?.status === 'needs_input';
}
