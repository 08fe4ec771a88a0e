// The live side of claude/turn-time.ts.
import type { Change } from '../../../protocol/conversation';
import type { StreamMessage } from '../../claude/stream';
import { withTurnTime } from '../../claude/turn-time';
import type { DirectState } from './state';

/** `claude` starts each message and then echoes it. Of merged ones, the transcript has only the last echo. */
export function foldTurnStart(state: DirectState, message: StreamMessage): DirectState {
  const { turn, messages } = state;
  const id =
    message.type === 'user'
      ? message.uuid
      : message.type === 'command_lifecycle' && message.state === 'started' && message.command_uuid;
  const isFirst = turn?.tools.length === 0 && !turn.words && !turn.delegated;
  return id && isFirst && messages.some((sent) => sent.id === id)
    ? { ...state, turn: { ...turn, recordedAt: timeOf(message, state) } }
    : state;
}

export function timed(changes: Change[], state: DirectState, message: StreamMessage): Change[] {
  const isRecorded = message.type === 'assistant' || message.type === 'user';
  return isRecorded ? withTurnTime(changes, state.turn?.recordedAt, timeOf(message, state)) : changes;
}

/** Older versions of `claude` give no time in the stream, and that of the frame is close to it. */
function timeOf(message: StreamMessage, { at }: DirectState): number {
  return ('timestamp' in message && typeof message.timestamp === 'string' && Date.parse(message.timestamp)) || at;
}
