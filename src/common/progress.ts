// Where a session's work has got to. `belay wait`, the overview and the notify program all go by this.
import type { SessionView } from '../protocol/session';
import { isBridge } from './kinds';

export type Progress = 'working' | 'needs_user' | 'done' | 'interrupted' | 'failed';

/** A wait, and a restart that Belay will make, count as work. */
export function progressOf(session: SessionView): Progress {
  const { status, lastTurn, failure, heldBack, restartAt, movingTo, conversations, kind, live } = session;
  if (failure || (heldBack && !live)) return 'failed';
  const statuses = [status, ...conversations.map((served) => served.status)];
  if (statuses.includes('needs_input')) return 'needs_user';
  if (statuses.includes('working') || status === 'starting' || restartAt !== null || movingTo) return 'working';
  // A process that dies between turns leaves nothing undone, but a bridge is always meant to be there.
  if (status === 'error' || status === 'orphan' || (status === 'crashed' && isBridge(kind))) return 'failed';
  return lastTurn?.outcome ?? 'done';
}
