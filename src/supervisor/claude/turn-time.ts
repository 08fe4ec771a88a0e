// How far into its turn each item came. It goes by the times that `claude` puts on its messages, which the stream and the
// transcript share, so a turn takes as long in history as it did live.
import type { Change, Item } from '../../protocol/conversation';
import { INTERRUPTED } from './items';
import { timeOf, type TranscriptRecord } from './transcript';

/** Times the model's own items, and the Interrupt that ends them. */
export function withTurnTime(changes: Change[], startedAt: number | undefined, at: number): Change[] {
  if (!startedAt || at < startedAt) return changes;
  const turn = { startedAt, elapsedMs: at - startedAt };
  const isTimed = (item: Item): boolean =>
    !item.parent && (['assistant', 'thinking', 'tool'].includes(item.kind) || isInterrupt(item));
  return changes.map((change) =>
    change.op === 'put' && isTimed(change.item) ? { op: 'put', item: { ...change.item, turn } } : change,
  );
}

/** `lines` are oldest first. A turn that the end of a task began has no time, since the stream does not give its start. */
export function timeTurns(lines: { record: TranscriptRecord; changes: Change[] }[]): Change[] {
  let startedAt: number | undefined;
  const isWithinTurn = (change: Change): boolean =>
    change.op === 'result' || (change.op === 'put' && isInterrupt(change.item));
  return lines.flatMap(({ record, changes }) => {
    if (record.type === 'user' && !record.isMeta && !record.isCompactSummary && !changes.some(isWithinTurn))
      startedAt = (record.origin?.kind ?? 'human') === 'human' ? timeOf(record) : undefined;
    return withTurnTime(changes, startedAt, timeOf(record));
  });
}

function isInterrupt(item: Item): boolean {
  return item.kind === 'notice' && item.text === INTERRUPTED;
}
