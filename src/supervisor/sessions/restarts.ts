import { existsSync } from 'node:fs';
import { pollFor, within } from '../../system/timing';
import { BelayError, codeOf, messageOf } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';
import { accountHash } from '../claude/environment';
import type { Peers } from '../peers';
import type { Outcome } from '../store/record';
import type { Session } from './session';

/** After a start-up the machine may still be booting, and the user may want to stop something first. */
const START_UP_WAIT_MS = 5_000;
/** One session that is slow to start holds up the others no longer than this. */
const TURN_MS = 5_000;
const LOOK_EVERY_MS = 20;

interface Pending {
  outcome: Outcome;
  at: number;
  timer: NodeJS.Timeout;
}

/** Starts again the sessions whose outcome asks for it, one at a time. */
export class Restarts {
  private readonly pending = new Map<Session, Pending>();
  private readonly earliest = Date.now() + START_UP_WAIT_MS;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly peers: Peers) {}

  get any(): boolean {
    return this.pending.size > 0;
  }

  timeOf(session: Session): number | null {
    return this.pending.get(session)?.at ?? null;
  }

  awaitsEnvironment(session: Session): boolean {
    return wantedRestart(session) !== undefined && !this.pending.has(session);
  }

  /** Brings the schedule in line with the session. Call it whenever that, or the set of clients, has changed. */
  review(session: Session): void {
    const wanted = wantedRestart(session);
    if (this.pending.get(session)?.outcome === wanted?.outcome) return;
    this.cancel(session);
    const environment = wanted && (session.environment ??= this.borrow(session));
    if (!environment) return;
    const { outcome } = wanted;
    const at = Math.max(this.earliest, Math.min(outcome.at, Date.now()) + wanted.afterMs);
    const timer = setTimeout(() => {
      this.queue = this.queue.then(() => within(TURN_MS, restart(session, outcome, environment))).catch(console.error);
    }, at - Date.now());
    this.pending.set(session, { outcome, at, timer });
  }

  cancel(session: Session): void {
    clearTimeout(this.pending.get(session)?.timer);
    this.pending.delete(session);
  }

  /** A client that connects even for a moment lends its environment to the sessions of its account that lack one. */
  borrow({ record: { account } }: Session): Environment | undefined {
    const environments = [...this.peers.all].map(({ environment }) => environment);
    return environments.findLast((environment) => accountHash(environment, account.salt) === account.hash);
  }
}

function wantedRestart({ phase, record: { outcome } }: Session): { outcome: Outcome; afterMs: number } | undefined {
  return phase.is === 'ended' && outcome?.next.is === 'restart'
    ? { outcome, afterMs: outcome.next.afterMs }
    : undefined;
}

async function restart(session: Session, outcome: Outcome, environment: Environment): Promise<void> {
  await session.exclusively(async () => {
    if (session.phase.is !== 'ended' || session.record.outcome !== outcome) return;
    try {
      if (existsSync(session.services.home.uninstalled)) throw new BelayError('The extension has been uninstalled.');
      await session.launch(environment);
    } catch (cause) {
      // A launch that got as far as a run gets its outcome from that run.
      if (session.record.outcome !== outcome) return;
      const error = `Belay could not start it again. ${messageOf(cause)}`;
      session.log(error);
      await session.update({
        outcome: { ...outcome, status: 'error', error, errorCode: codeOf(cause), next: { is: 'held' } },
      });
    }
  });
  await pollFor(TURN_MS, LOOK_EVERY_MS, () => Promise.resolve(!isStarting(session)));
}

function isStarting({ phase }: Session): boolean {
  return phase.is === 'live' && phase.watcher.activity().status === 'starting';
}
