import { applyChange, type Items } from '../../common/items';
import type { Details, Item, Page } from '../../protocol/conversation';
import { userChanges } from '../claude/items';
import { detailsOf, loadState, modelOf, narrateTail } from '../kinds/direct/replay';
import type { DirectState, Message } from '../kinds/direct/state';
import type { Session } from '../sessions/session';
import { idsIn, join } from './join';
import { readPage } from './transcript-page';

/** The conversation as far as `live`, the state of its run at this instant, has got. It is read from disk each time. */
export async function readSnapshot(
  session: Session,
  live: DirectState | undefined,
): Promise<{ page: Page; details: Details }> {
  const { record, services } = session;
  const events = services.store.readEvents(record.id);
  const journal: Items = new Map();
  const waiting: Message[] = [];
  let details = detailsOf(record, undefined);
  for (const run of record.runs.filter(({ kind }) => kind === 'direct')) {
    const folder = services.home.runFolder(record.id, run.id);
    const state = live?.runId === run.id ? live : await loadState(folder, run.id);
    await narrateTail(folder, state, (change) => applyChange(journal, change));
    waiting.push(...state.messages.filter(({ started }) => !started));
    if (state === live) details = detailsOf(record, live);
    else finishDrafts(journal);
    if (!live && run === record.runs.at(-1)) details = { ...details, ...modelOf(record, state) };
    // What a crash left in the queue is still on its way.
    if (!live && run === record.runs.at(-1) && !run.endedFor)
      details = { ...details, queue: detailsOf(record, state).queue };
  }
  const notices = events.flatMap(({ at, text, notice: level }, index): Item | [] =>
    level ? { kind: 'notice', id: `event:${at}:${index}`, at, level, text } : [],
  );
  const page = await readPage(record);
  // A transcript that is ahead of the journal has taken messages out of the queue.
  const recorded = idsIn(page);
  for (const { id, at, content } of waiting.filter(({ id }) => recorded.has(id))) {
    for (const change of userChanges(content, { uuid: id, at })) applyChange(journal, change);
  }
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
