import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import type { Context } from '../context';
import { readSetting } from '../settings';
import type { Documents } from './documents';
import type { Panels } from './panels';
import type { Proposals } from './proposals';
import type { UnsentStore } from './unsent';

/** What the panel's commands and requests work with. */
export interface Services extends Context {
  panels: Panels;
  documents: Documents;
  proposals: Proposals;
  unsent: UnsentStore;
}

export function sessionOf({ mirror }: Context, id: string): SessionView {
  const session = mirror.sessions.get(id);
  if (!session) throw new BelayError(`Belay has no session ${id}. It may have been forgotten.`);
  return session;
}

export function masksSecrets(): boolean {
  return readSetting('maskSecrets');
}
