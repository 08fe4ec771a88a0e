import { applyChange, type Items } from '../../common/items';
import type { Change, Details, Item, Page } from '../../protocol/conversation';
import type { Home } from '../../system/state/home';
import { DRIVERS } from '../kinds';
import type { Replay } from '../kinds/driver';
import type { SessionRecord } from '../store/record';
import type { Store } from '../store/store';
import { endBeforeMerge, idsIn, join } from './join';
import { readPage } from './transcript-page';

/** Reads a session's conversation from disk. `live` is its last run, if that has not ended. */
export async function readSnapshot(
  { home, store }: { home: Home; store: Store },
  record: SessionRecord,
  live: Replay | undefined,
): Promise<{ page: Page; details: Details }> {
  const events = store.readEvents(record.id);
  const journal: Items = new Map();
  const queued: Change[] = [];
  let details: Details = { queue: [], backgroundTasks: [], model: record.model, compacting: false };
  for (const run of record.runs) {
    const isLast = run === record.runs.at(-1);
    const replay = (isLast && live) || (await DRIVERS[run.kind].replay?.(home, record, run));
    if (!replay) continue;
    await replay.narrate((change) => applyChange(journal, change));
    queued.push(...replay.queued);
    if (replay !== live) finishDrafts(journal);
    if (isLast) details = replay.details;
  }
  const notices = events.flatMap(({ at, text, notice: level }, index): Item | [] =>
    level ? { kind: 'notice', id: `event:${at}:${index}`, at, level, text } : [],
  );
  const page = endBeforeMerge(await readPage(record), live?.at ?? Infinity);
  // A transcript that is ahead of the journal has taken messages out of the queue.
  const recorded = idsIn(page);
  for (const change of queued) if (change.op === 'put' && recorded.has(change.item.id)) applyChange(journal, change);
  return {
    page: { items: join(page, journal, notices), turns: page.turns, older: page.older },
    details: { ...details, queue: details.queue.filter(({ id }) => !recorded.has(id)) },
  };
}

/** A reply that was cut off stays as far as it got. */
function finishDrafts(items: Items): void {
  for (const item of items.values()) {
    if (!('streaming' in item)) continue;
    if (item.text) items.set(item.id, { ...item, streaming: false });
    else items.delete(item.id);
  }
}
