// Waits until sessions have nothing left to do, or need the user.
import { isBridge } from '../common/kinds';
import { BelayError } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import { Signal } from '../system/timing';
import type { Client } from './client';
import { SessionMirror } from './mirror';

/** A terminal that has reported nothing for this long is asking its user something, such as for trust. */
const QUIET_TERMINAL_MS = 10_000;
const LOOK_EVERY_MS = 1_000;
/** Supervisors that hang or fail to start are tried again this often before the wait gives up. */
const MAX_FAILED_LINKS = 3;

export interface Standing {
  session: SessionView;
  is: 'done' | 'needs_user' | 'failed' | 'working';
}

/** With `any`, returns only the sessions that have settled. After the timeout, some are still `working`. */
export async function untilSettled(
  client: Client,
  ids: string[],
  { any = false, timeoutMs = Infinity }: { any?: boolean; timeoutMs?: number },
): Promise<Standing[]> {
  const startedAt = Date.now();
  const mirror = new SessionMirror(client);
  const changed = new Signal();
  mirror.onChange(() => changed.notify());
  mirror.start();
  let standings: Standing[] = [];
  for (let failedLinks = 0; ;) {
    const { state } = mirror;
    const waitedMs = Date.now() - startedAt;
    if (state.is === 'connected') {
      failedLinks = 0;
      standings = ids.map((id) => mirror.get(id)).map((session) => ({ session, is: standingOf(session, waitedMs) }));
      const settled = standings.filter(({ is }) => is !== 'working');
      if (settled.length >= (any ? 1 : ids.length)) return settled;
    }
    if (state.is === 'off') throw new BelayError('Belay has been removed from this machine.', 'removed');
    if (state.is === 'failed' && ++failedLinks > MAX_FAILED_LINKS) throw new BelayError(state.error);
    if (waitedMs >= timeoutMs && standings.length > 0) return standings;
    mirror.start();
    await changed.wait(waitedMs < timeoutMs ? Math.min(LOOK_EVERY_MS, timeoutMs - waitedMs) : LOOK_EVERY_MS);
  }
}

export function standingOf(session: SessionView, waitedMs: number): Standing['is'] {
  const { status, lastTurn, failure, heldBack, restartAt, movingTo, conversations, kind, live } = session;
  if (failure || (heldBack && !live)) return 'failed';
  const statuses = [status, ...conversations.map((served) => served.status)];
  if (statuses.includes('needs_input')) return 'needs_user';
  if (statuses.includes('working') || status === 'starting' || restartAt !== null || movingTo) return 'working';
  if (status === 'running') return waitedMs < QUIET_TERMINAL_MS ? 'working' : 'needs_user';
  // A process that dies between turns leaves nothing undone, but a bridge is always meant to be there.
  const broken = status === 'error' || status === 'orphan' || (status === 'crashed' && isBridge(kind));
  return broken || (lastTurn && lastTurn.outcome !== 'done') ? 'failed' : 'done';
}
