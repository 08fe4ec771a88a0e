import { applyChange } from '../../common/items';
import type { Change, Details, Item, Page } from '../../protocol/conversation';
import type { Home } from '../../system/state/home';
import { DRIVERS } from '../kinds';
import type { Replay } from '../kinds/driver';
import type { SessionRecord } from '../store/record';
import type { Store } from '../store/store';
import { endBeforeFeed, idsIn, join } from './join';
import { JournalTail } from './journal-tail';
import { dropAbandoned } from './rewound';
import { readPage } from './transcript-page';

/** Reads a session's conversation from disk. `live` is its last run, if that has not ended. */
export async function readSnapshot(
  { home, store }: { home: Home; store: Store },
  record: SessionRecord,
  live: Replay | undefined,
): Promise<{ page: Page; details: Details }> {
  const events = store.readEvents(record.id);
  const journal = new JournalTail();
  const queued: Change[] = [];
  let details: Details = { queue: [], backgroundTasks: [], model: record.model, compacting: false };
  for (const run of record.runs) {
    const isLast = run === record.runs.at(-1);
    const replay = (isLast && live) || (await DRIVERS[run.kind].replay?.(home, record, run));
    if (!replay) continue;
    await journal.addRun(replay, replay === live);
    queued.push(...replay.queued);
    if (isLast) details = replay.details;
  }
  const logged = events.flatMap(({ at, text, notice: level }, index): Item | [] =>
    level ? { kind: 'notice', id: `event:${at}:${index}`, at, level, text } : [],
  );
  const whole = await readPage(record);
  const page = live ? endBeforeFeed(whole, live, journal.liveIds) : whole;
  const items = journal.itemsBeside(page);
  const notices = dropAbandoned(record, items, logged);
  // A transcript that is ahead of the journal has taken messages out of the queue.
  const recorded = idsIn(page);
  for (const change of queued) if (change.op === 'put' && recorded.has(change.item.id)) applyChange(items, change);
  return {
    page: { items: join(page, items, notices), turns: page.turns, older: page.older },
    details: { ...details, queue: details.queue.filter(({ id }) => !recorded.has(id)) },
  };
}
