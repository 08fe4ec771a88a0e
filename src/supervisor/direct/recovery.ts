// What to tell a new `claude` about the work that the last one left unfinished.
import type { Input } from '../../protocol/keeper';
import type { ToolInput } from '../../protocol/session';
import { textAndImages } from '../claude/items';
import { contentOf, messageInput } from '../claude/stream';
import { messageIdsOf, readBackwards, type TranscriptRecord } from '../claude/transcript';
import { describeCall } from './fold-turn';
import type { DirectState, Message, ToolCall } from './state';

/** A transcript is read back to this long before the oldest unfinished message, in case a clock was stepped. */
const CLOCK_SLACK_MS = 60_000;

export const CONTINUATION_OPENING = 'This session was cut off in the middle of your turn, and has been resumed.';

/** What a transcript shows of the unfinished work. It can be behind the journal, or ahead of it. */
export interface Evidence {
  messageIds: Set<string>;
  /** Calls since the oldest unfinished message that have no result of their own. */
  openCalls: ToolCall[];
  finishedCallIds: Set<string>;
  /** Whether it ends in a whole reply to the unfinished messages. */
  answered: boolean;
}

export function hasUnfinishedWork({ turn, messages }: DirectState): boolean {
  return turn?.interrupted === false || messages.some(({ started }) => !started);
}

/** The messages that pick the work up again, in order. Call it only once the old agent is dead. */
export function planRecovery(state: DirectState, evidence: Evidence, continuationId: string): Input[] {
  const { turn, messages } = state;
  const known = ({ id }: Message): boolean => evidence.messageIds.has(id);
  const current = turn?.interrupted ? messages.filter(({ started }) => !started) : messages;
  const worked = turn?.worked === true && !turn.interrupted;

  const quoted = current.filter((message) => worked && message.started && !known(message));
  const untouched = current.filter((message) => !known(message) && !quoted.includes(message));
  const again = untouched.map(({ id, content }) => messageInput(id, content));
  if (!worked && !current.some(known)) return again;

  const calls = worked ? turn.tools : [];
  const unapproved = calls.filter(({ stage }) => stage === 'asked');
  if (evidence.answered && quoted.length === 0 && unapproved.length === 0) return again;

  const unseen = evidence.openCalls.filter(({ id }) => !calls.some((call) => call.id === id));
  const mayHaveRun = [...calls, ...unseen].filter(
    ({ id, stage }) => (stage === 'called' || stage === 'finished') && !evidence.finishedCallIds.has(id),
  );
  const parts = quoted.map(({ content }) => textAndImages(content));
  const text = continuation(
    parts.map((part) => part.text),
    mayHaveRun,
    unapproved,
  );
  return [
    messageInput(
      continuationId,
      contentOf(
        text,
        parts.flatMap(({ images }) => images ?? []),
      ),
    ),
    ...again,
  ];
}

function continuation(quotes: string[], mayHaveRun: ToolCall[], unapproved: ToolCall[]): string {
  const list = (heading: string, calls: ToolCall[]): string[] =>
    calls.length === 0 ? [] : [[heading, ...calls.map(({ summary }) => `- ${summary}`)].join('\n')];
  return [
    CONTINUATION_OPENING,
    ...quotes.map(
      (quote) => `You were working on this message, which your history lacks:\n${quote.replace(/^/gm, '> ')}`,
    ),
    ...list(
      'These tool calls may have run, in whole or in part. Check their effects before you repeat one:',
      mayHaveRun,
    ),
    ...list('These were waiting for my approval, and have not run. Ask again if you still need them:', unapproved),
    'Continue from where you left off.',
  ].join('\n\n');
}

export async function readEvidence(transcript: string | undefined, { messages, at }: DirectState): Promise<Evidence> {
  const since = Math.min(at, ...messages.map((message) => message.at)) - CLOCK_SLACK_MS;
  const records: TranscriptRecord[] = [];
  for await (const { record } of transcript ? readBackwards(transcript) : []) {
    if (record.isSidechain || !['user', 'assistant', 'attachment'].includes(record.type)) continue;
    if (Date.parse(record.timestamp ?? '') < since) break;
    records.push(record);
  }
  return evidenceOf(records.reverse(), messages);
}

export function evidenceOf(records: TranscriptRecord[], messages: Message[]): Evidence {
  const first = records.findIndex((record) => messageIdsOf(record).some((id) => messages.some((m) => m.id === id)));
  const calls: ToolCall[] = [];
  const finishedCallIds = new Set<string>();
  let answered = false;
  for (const [index, record] of records.entries()) {
    const unfinished = first !== -1 && index >= first;
    if (record.type === 'assistant') {
      answered = unfinished && record.message.stop_reason === 'end_turn' && record.message.model !== '<synthetic>';
      for (const block of unfinished ? record.message.content : []) {
        if (block.type === 'tool_use') calls.push(describeCall(block.id, block.name, block.input as ToolInput));
      }
    } else if (messageIdsOf(record).length > 0) {
      answered = false;
      const content = record.type === 'user' ? record.message.content : '';
      for (const block of typeof content === 'string' ? [] : content) {
        if (block.type === 'tool_result') finishedCallIds.add(block.tool_use_id);
      }
    }
  }
  const openCalls = calls.filter(({ id }) => !finishedCallIds.has(id));
  return { messageIds: new Set(records.flatMap(messageIdsOf)), openCalls, finishedCallIds, answered };
}
