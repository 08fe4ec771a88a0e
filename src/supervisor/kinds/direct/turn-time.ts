// The live side of claude/turn-time.ts.
import type { Change } from '../../../protocol/conversation';
import type { StreamMessage } from '../../claude/stream';
import { withTurnTime } from '../../claude/turn-time';
import type { DirectState } from './state';

/** `claude` echoes each message that it takes up. Of merged ones, the transcript has only the last echo. */
export function foldTurnStart(state: DirectState, message: StreamMessage): DirectState {
  const { turn, messages } = state;
  const isFirst = turn?.tools.length === 0 && !turn.words && !turn.delegated;
  const isEcho = message.type === 'user' && messages.some(({ id }) => id === message.uuid);
  return isFirst && isEcho ? { ...state, turn: { ...turn, recordedAt: timeIn(message) } } : state;
}

export function timed(changes: Change[], { turn }: DirectState, message: StreamMessage): Change[] {
  const at = turn?.progressed && (message.type === 'assistant' || message.type === 'user') && timeIn(message);
  return at ? withTurnTime(changes, turn.recordedAt, at) : changes;
}

function timeIn(message: StreamMessage): number | undefined {
  return (
    ('timestamp' in message && typeof message.timestamp === 'string' && Date.parse(message.timestamp)) || undefined
  );
}
