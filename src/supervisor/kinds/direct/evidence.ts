// What a transcript shows of the work that a run left unfinished. It can be behind the journal, or ahead of it.
import type { ToolInput } from '../../../protocol/session';
import { textAndImages } from '../../claude/items';
import type { Content } from '../../claude/stream';
import { messageIdsOf, readBackwards, type TranscriptRecord } from '../../claude/transcript';
import { describeCall } from './fold-turn';
import type { DirectState, ToolCall } from './state';

/** A transcript is read back to this long before the oldest message in question, in case a clock was stepped. */
const CLOCK_SLACK_MS = 60_000;

export interface Evidence {
  messageIds: Set<string>;
  /** The calls since the oldest unfinished message. One whose prompt failed for want of a keeper is `asked`. */
  calls: ToolCall[];
  /** Whether it ends in a whole reply to the unfinished messages. */
  answered: boolean;
  /** The text of the newest reply. */
  reply?: string;
}

export async function readEvidence(transcript: string | undefined, state: DirectState): Promise<Evidence> {
  const since = Math.min(state.at, ...[...state.messages, ...state.done].map(({ at }) => at)) - CLOCK_SLACK_MS;
  const records: TranscriptRecord[] = [];
  for await (const { record } of transcript ? readBackwards(transcript) : []) {
    if (record.isSidechain || !['user', 'assistant', 'attachment'].includes(record.type)) continue;
    if (Date.parse(record.timestamp ?? '') < since) break;
    records.push(record);
  }
  return evidenceOf(records.reverse(), state);
}

export function evidenceOf(records: TranscriptRecord[], { messages, turn }: DirectState): Evidence {
  const calls = new Map<string, ToolCall>();
  let unfinished = false;
  let answered = false;
  let reply;
  for (const record of records) {
    unfinished ||= messageIdsOf(record).some((id) => messages.some((message) => message.id === id));
    if (record.type === 'assistant') {
      answered = unfinished && record.message.stop_reason === 'end_turn' && record.message.model !== '<synthetic>';
      reply = textAndImages(record.message.content as Content).text;
      for (const block of record.message.content) {
        // A turn that `claude` began by itself has no message to mark its start.
        if (block.type !== 'tool_use' || !(unfinished || turn?.tools.some(({ id }) => id === block.id))) continue;
        calls.set(block.id, describeCall(block.id, block.name, block.input as ToolInput));
      }
    } else if (messageIdsOf(record).length > 0) {
      answered = false;
    }
    if (record.type !== 'user' || typeof record.message.content === 'string') continue;
    for (const block of record.message.content) {
      const call = block.type === 'tool_result' && calls.get(block.tool_use_id);
      if (call) call.stage = record.toolDenialUnanswered ? 'asked' : 'finished';
    }
  }
  return { messageIds: new Set(records.flatMap(messageIdsOf)), calls: [...calls.values()], answered, reply };
}
