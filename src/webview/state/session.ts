import { maskSecrets } from '../../common/redact';
import { withoutFolder } from '../../common/text';
import { messageOf } from '../../protocol/errors';
import { RunAction, type Action, type Facts } from '../../protocol/panel';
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

const unmasked = (text: string): string => text;

/** The function that masks secrets in replies and tool results, if that setting is on. */
export function useMask(): (text: string) => string {
  return useSelected(facts, (now) => (now.maskSecrets ? maskSecrets : unmasked));
}

/** A path inside the session's folder, without that folder. */
export function shortPath(path: string): string {
  return withoutFolder(path, facts.value.session?.cwd);
}
