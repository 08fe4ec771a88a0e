// Decides what of ended sessions may go.
import { MIB } from '../../protocol/limits';
import type { Settings } from '../../protocol/settings';
import type { SessionRecord } from '../store/record';

const DAY_MS = 24 * 3_600_000;

export interface Kept {
  bytes: number;
  writtenAt: number;
}

/** All that is too old, and then the oldest of the rest until what is left fits. */
export function expired<Item extends Kept>(
  items: Item[],
  { keepDays, keepMegabytes }: Pick<Settings, 'keepDays' | 'keepMegabytes'>,
  now: number,
): Item[] {
  let total = 0;
  return items
    .toSorted((a, b) => b.writtenAt - a.writtenAt)
    .filter(({ bytes, writtenAt }) => (total += bytes) > keepMegabytes * MIB || now - writtenAt >= keepDays * DAY_MS);
}

/** Whether it has ended, with nothing to start it again or to continue. */
export function isAtRest({ outcome }: SessionRecord): boolean {
  return outcome?.next.is === 'nothing' || outcome?.next.is === 'message';
}

/** After a launch that failed, Resume still takes the unfinished work from the run before it. */
export function needsJournal(record: SessionRecord): boolean {
  return !isAtRest(record) || (record.outcome?.status === 'error' && record.kind === 'direct');
}
