// The commands that the session's `claude` lists. Asking for them starts a session that is stopped.
import { GetCatalog } from '../../protocol/direct';
import type { ClaudeCommand } from '../../protocol/slash-commands';
import { call } from '../host';
import { facts } from '../state/session';

let lastListed: ClaudeCommand[] = [];

export async function fetchListed(): Promise<ClaudeCommand[]> {
  return (lastListed = (await call(GetCatalog, {})).commands);
}

/** For a stopped session, what its `claude` last listed to this page. Undefined for any other session. */
export function listedBeforeStop(): ClaudeCommand[] | undefined {
  const { session } = facts.value;
  return session && !session.live && !session.wakesOnMessage ? lastListed : undefined;
}
