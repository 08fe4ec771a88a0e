// How far into its turn each item came. It goes by the times that `claude` puts on its messages, which the stream and the
// transcript share, so a turn takes as long in history as it did live.
import type { Change } from '../../protocol/conversation';
import { INTERRUPTED } from './items';
import { timeOf, type TranscriptRecord } from './transcript';

export function withTurnTime(changes: Change[], startedAt: number | undefined, at: number): Change[] {
  if (!startedAt || !(at >= startedAt)) return changes;
  const turn = { startedAt, elapsedMs: at - startedAt };
  return changes.map((change) =>
    change.op === 'put' && !change.item.parent && change.item.kind !== 'user'
      ? { op: 'put', item: { ...change.item, turn } }
      : change,
  );
}

/** `lines` are oldest first. A turn has a time if a message began it and the model replied in it. */
export function timeTurns(lines: { record: TranscriptRecord; changes: Change[] }[]): Change[] {
  let startedAt: number | undefined;
  let replied = false;
  return lines.flatMap(({ record, changes }) => {
    if (record.type === 'assistant') replied ||= record.message.model !== '<synthetic>';
    else if (record.type !== 'user') return changes;
    else if (beginsTurn(record, changes)) {
      [startedAt, replied] = [(record.origin?.kind ?? 'human') === 'human' ? timeOf(record) : undefined, false];
    }
    return replied ? withTurnTime(changes, startedAt, timeOf(record)) : changes;
  });
}

function beginsTurn(record: Extract<TranscriptRecord, { type: 'user' }>, changes: Change[]): boolean {
  if (record.origin?.kind === 'task-notification') return true;
  const isInTurn = (change: Change): boolean =>
    change.op === 'result' ||
    (change.op === 'put' && change.item.kind === 'notice' && change.item.text === INTERRUPTED);
  return changes.length > 0 && !changes.some(isInTurn);
}
