// When a session that has ended starts again by itself. Its kind's verdict has said whether, and after what delay.
import type { Facts } from './facts';

/** After a start-up the machine may still be booting, and the user may want to stop something first. */
export const START_UP_WAIT_MS = 5_000;
/** After this long the files may have changed too much for an agent to continue without being asked. */
export const MAX_CUT_OFF_HOURS = 72;
/** Sessions restart one at a time. One that is slow to start holds up the next no longer than this. */
export const RESTART_SPACING_MS = 5_000;

export function wantsRestart({ ended, record }: Facts): boolean {
  return ended && record.outcome?.next.is === 'restart';
}

/** Undefined for no restart, and while there is no environment for one. */
export function restartTime(
  { ended, record: { outcome }, environment }: Facts,
  supervisorStartedAt: number,
  now: number,
): number | undefined {
  if (!ended || outcome?.next.is !== 'restart' || !environment) return undefined;
  // A wait that began in the future means that the clock was set back. It counts as over.
  const after = (since: number, ms: number): number => (since > now ? 0 : since + ms);
  return Math.max(after(supervisorStartedAt, START_UP_WAIT_MS), after(outcome.at, outcome.next.afterMs));
}
