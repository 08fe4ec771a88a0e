// When an idle session's processes are ended to free their memory, and what starts them again.
import { UNWATCHED_MS } from '../../protocol/limits';
import type { Settings } from '../../protocol/settings';
import type { Facts } from './facts';
import { failureOf } from './waiting';

/** Keeps a tiny setting from putting a session to sleep between its wake-up and its message. */
const MIN_IDLE_MS = 1_000;

/** Undefined while it is at work, or would lose something. `watchedAt` is when a viewer last asked for it. */
export function sleepTime(
  { can, record, activity }: Facts,
  watchedAt: number,
  { sleepAfterMinutes }: Pick<Settings, 'sleepAfterMinutes'>,
): number | undefined {
  if (!can.sleep || sleepAfterMinutes === 0 || record.move || activity?.status !== 'idle') return undefined;
  // Its keeper holds the environment that the turn will be continued with.
  if (failureOf({ record })?.state === 'new') return undefined;
  if (activity.backgroundTasks?.length || activity.sessionGrants) return undefined;
  const idleMs = Math.max(sleepAfterMinutes * 60_000, MIN_IDLE_MS);
  return Math.max((activity.lastFrameAt ?? 0) + idleMs, watchedAt + Math.max(idleMs, UNWATCHED_MS));
}

export function wakesOnMessage({ can, record: { outcome } }: Pick<Facts, 'can' | 'record'>): boolean {
  return can.takeMessages === true && outcome !== null && outcome.next.is !== 'nothing';
}

/** Whether it can be started just to answer a question of its panel, which must begin no turn. */
export function wakesToAnswer({ can, record: { outcome } }: Pick<Facts, 'can' | 'record'>): boolean {
  return can.takeMessages === true && (outcome?.next.is === 'message' || outcome?.next.is === 'nothing');
}
