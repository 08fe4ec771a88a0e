import { maskSecrets } from '../../common/redact';
import { messageOf } from '../../protocol/errors';
import { RunAction, type Action, type Facts } from '../../protocol/panel';
import type { SessionView } from '../../protocol/session';
import { call } from '../host';
import { Store, useSelected } from './store';

export const facts = new Store<Facts>({ sessionId: '', link: 'connecting', trusted: true, maskSecrets: true });

/** Why the last thing that the user tried did not work. */
export const failure = new Store<string | null>(null);

/** Lets work run on its own, and tells the user if it fails. */
export function attempt(work: Promise<unknown>): void {
  failure.set(null);
  work.catch((error: unknown) => failure.set(messageOf(error)));
}

export function act(action: Action): void {
  attempt(call(RunAction, { action }));
}

export function isInTurn(session: SessionView | undefined): boolean {
  return session?.status === 'working' || session?.status === 'needs_input';
}

const asItIs = (text: string): string => text;

/** What replies and tool results pass through on their way to the screen. */
export function useMask(): (text: string) => string {
  return useSelected(facts, (now) => (now.maskSecrets ? maskSecrets : asItIs));
}

/** A path inside the session's folder, without that folder. */
export function shortPath(path: string): string {
  const cwd = facts.value.session?.cwd;
  return cwd && path.startsWith(cwd) && /[\\/]/.test(path.charAt(cwd.length)) ? path.slice(cwd.length + 1) : path;
}
