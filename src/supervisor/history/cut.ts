// Finds where a session's history is cut to go back to a message, or to fork there.
import type { Item } from '../../protocol/conversation';
import type { EditorContext } from '../../protocol/editor-context';
import { BelayError } from '../../protocol/errors';
import type { ShellResult } from '../../protocol/shell';
import { isBoundary, messageIdsOf, timeOf, type TranscriptRecord } from '../claude/transcript';
import { recordChanges } from '../claude/transcript-items';
import { readHistoryBackwards, type HistoryLine, type Source } from '../conversation/history-lines';
import { editorContextIn } from './sent-context';

/** The tools with which Claude has a prompt sent to itself later. */
const SCHEDULING_TOOLS = ['CronCreate', 'ScheduleWakeup'];

/** A cut lies before a message of the user's, or after a reply. */
export interface Cut {
  conversationId: string;
  /** The last record that stays, and the transcript's size up to there. Missing when no message of it stays. */
  kept?: { uuid: string; bytes: number };
  /** The message, with those that `claude` merged with it; oldest first. Empty for a reply. */
  messageIds: string[];
  /** The results of the user's own commands that went with the message. */
  shellResults: ShellResult[];
  context?: EditorContext;
  /** What goes begins with this message, at this time. Undoing a `/compact` begins before any message. */
  firstId?: string;
  at: number;
  /** Where the message's line starts in the transcript. */
  offset: number;
  /** A rewind has abandoned the message already, and no other has come since. */
  isAbandoned: boolean;
  /** What follows the cut: the user's newest message, the tool calls, and whether there is a compaction or a schedule. */
  newestMessageId?: string;
  callIds: Set<string>;
  compacted: boolean;
  scheduled: boolean;
}

export async function findCut(source: Source, messageId: string): Promise<Cut> {
  const cut = await findCutIfSaved(source, messageId);
  if (!cut)
    throw new BelayError('That message is not in the conversation as Claude Code has saved it. Choose another.');
  return cut;
}

/** Undefined for a message that the conversation does not have, such as one that a hook has blocked. */
export async function findCutIfSaved(source: Source, messageId: string): Promise<Cut | undefined> {
  const lines = readHistoryBackwards(source);
  const later: Pick<Cut, 'newestMessageId' | 'callIds' | 'compacted' | 'scheduled'> = {
    callIds: new Set(),
    compacted: false,
    scheduled: false,
  };
  for await (const line of lines) {
    const { record, live, conversationId } = line;
    const items = recordChanges(record).flatMap((change) => (change.op === 'put' ? change.item : []));
    const ids = messageIdsOf(record);
    const isWanted = ids.includes(messageId) || items.some(({ id }) => id === messageId);
    if (isWanted && !live && later.newestMessageId) break;
    if (live) {
      if (items.some(({ kind }) => kind === 'user')) later.newestMessageId ??= ids.at(-1);
      for (const { kind, id } of items) if (kind === 'tool') later.callIds.add(id);
      later.compacted ||= isBoundary(record);
      later.scheduled ||= items.some((item) => item.kind === 'tool' && SCHEDULING_TOOLS.includes(item.name));
    }
    if (!isWanted) continue;
    const shellResults = items.flatMap((item) => (item.kind === 'shell' && item.result) || []);
    const found = {
      ...later,
      conversationId,
      shellResults,
      context: editorContextIn(record),
      at: timeOf(record),
      offset: line.offset,
      isAbandoned: !live,
    };
    if (record.type === 'assistant') return { ...found, messageIds: [], kept: endOf(line) };
    const command = commandIn(items);
    const start = command === 'compact' ? await startOfCompaction(source, line) : undefined;
    const before = await lineBefore(start ?? line, lines, command === 'clear');
    const messageIds = ids.length > 0 ? ids : [messageId];
    return {
      ...found,
      messageIds,
      ...(start ? { compacted: true, at: before ? timeOf(before.record) + 1 : 0 } : { firstId: messageIds[0] }),
      ...(before && { conversationId: before.conversationId, kept: endOf(before) }),
    };
  }
  return undefined;
}

/**
 * The first line that goes when a `/compact` is undone. Undefined if it compacted nothing. The command is written after
 * its boundary. Before that come the messages that it preserved, and `claude` loads those only with the summary.
 */
async function startOfCompaction(source: Source, command: HistoryLine): Promise<HistoryLine | undefined> {
  let headUuid;
  for await (const line of readHistoryBackwards(source, command.position)) {
    const { record } = line;
    if (headUuid) {
      if (record.uuid === headUuid) return line;
    } else if (record.type === 'system' && isBoundary(record)) {
      if (timeOf(record) < timeOf(command.record)) break;
      headUuid = record.compactMetadata?.preservedSegment?.headUuid;
      if (!headUuid) return line;
    } else if (record.type === 'assistant') break;
  }
  return undefined;
}

/** The record that a message follows. A `/clear` is its conversation's first, and follows the conversation before. */
async function lineBefore(
  message: HistoryLine,
  earlier: AsyncIterable<HistoryLine>,
  isClear: boolean,
): Promise<HistoryLine | undefined> {
  let parentUuid = message.record.parentUuid;
  let parent;
  for await (const line of earlier) {
    const { record } = line;
    if (line.conversationId !== message.conversationId && !isClear) break;
    if (line.conversationId === message.conversationId && line.offset >= message.offset) continue;
    if (record.uuid === parentUuid) {
      if (isCaveat(record)) parentUuid = record.parentUuid;
      else parent = line;
    }
    // Records other than messages are no conversation by themselves, and `claude` cannot resume them.
    if (line.live && (record.type === 'assistant' || (record.type === 'user' && !isCaveat(record))))
      return parent?.conversationId === line.conversationId ? parent : line;
  }
  return undefined;
}

/** `claude` puts one before each slash command. */
function isCaveat(record: TranscriptRecord): boolean {
  return record.type === 'user' && record.isMeta === true;
}

function commandIn(items: Item[]): string | undefined {
  return /^\/(\S+)/.exec(items.find((item) => item.kind === 'user')?.text ?? '')?.[1];
}

function endOf({ record, offset, bytes }: HistoryLine): Cut['kept'] {
  return { uuid: record.uuid, bytes: offset + bytes + 1 };
}
