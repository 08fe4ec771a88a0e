// When the state folder is tidied, and which files of ended sessions may go.
import { MIB } from '../../protocol/limits';
import type { Settings } from '../../protocol/settings';
import type { Facts } from './facts';

const DAY_MS = 24 * 3_600_000;
/** After recovery, and well before an unneeded supervisor exits. */
const FIRST_ROUND_MS = 60_000;
const ROUND_EVERY_MS = 10 * 60_000;

export interface TidyRound {
  /** Undefined before the first round. */
  at?: number;
  settings: Settings;
}

/** New settings start a round at once, so that a lower limit frees space. */
export function tidyTime(supervisorStartedAt: number, last: TidyRound, settings: Settings): number {
  if (settings !== last.settings) return 0;
  return last.at === undefined ? supervisorStartedAt + FIRST_ROUND_MS : last.at + ROUND_EVERY_MS;
}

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
export function isAtRest({ ended, record: { outcome } }: Facts): boolean {
  return ended && (outcome?.next.is === 'nothing' || outcome?.next.is === 'message');
}

/** After a launch that failed, Resume still takes the unfinished work from the run before it. */
export function needsJournal(facts: Facts): boolean {
  return !isAtRest(facts) || (facts.record.outcome?.status === 'error' && facts.can.takeMessages === true);
}
