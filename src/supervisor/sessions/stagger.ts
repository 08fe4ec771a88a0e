// Spaces the sessions whose `claude` waits for one reset inside its turn, by pausing all but the first across the reset.
import { Pause } from '../../protocol/keeper';
import type { Job } from '../policies/scheduler';
import { CONTINUE_SPACING_MS, sharedReset } from '../policies/waiting';
import type { Session } from './session';

/** How long before a reset `claude` is paused. */
const PAUSE_LEAD_MS = 1_000;
/** Any further sessions begin again at the reset. */
const LONGEST_DELAY_MS = 30_000;

export function staggerJob(): Job<Session> {
  const placedFor = new WeakMap<Session, number>();
  let lastGoesOnAt = 0;
  return {
    dueAt(session, now) {
      const resetsAt = sharedReset(session, now);
      return resetsAt && resetsAt !== placedFor.get(session) ? resetsAt - PAUSE_LEAD_MS : undefined;
    },
    async run(session) {
      const now = session.services.clock.now();
      const resetsAt = sharedReset(session, now);
      if (!resetsAt) return;
      placedFor.set(session, resetsAt);
      const next = Math.max(resetsAt, lastGoesOnAt + CONTINUE_SPACING_MS);
      lastGoesOnAt = next - resetsAt > LONGEST_DELAY_MS ? resetsAt : next;
      // The keeper of an earlier release ignores this.
      if (lastGoesOnAt > resetsAt) await session.run?.tell(Pause, { ms: lastGoesOnAt - now });
    },
  };
}
