// A page of history: the newest turns before a point, across a session's conversations.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyChange, type Items } from '../../common/items';
import type { Change } from '../../protocol/conversation';
import { MIB, PAGE_BYTES, PAGE_TURNS } from '../../protocol/limits';
import { assistantChanges } from '../claude/items';
import { messageIdsOf, readBackwards, type TranscriptRecord } from '../claude/transcript';
import { recordChanges } from '../claude/transcript-items';
import { timeTurns } from '../claude/turn-time';
import { readHistoryBackwards, type Source } from './history-lines';

/** How much of a subagent's work is shown under its call. */
const SUBAGENT_BYTES = MIB;
/** A page may grow to this many times its limit, to end where no call is parted from its result. */
const OVERRUN = 1.25;
const PAGE = { turns: PAGE_TURNS, bytes: PAGE_BYTES };

export interface TranscriptPage {
  /** Replies go by their uuid. */
  items: Items;
  /** By a reply's uuid, the id that it has in the stream. */
  blockIds: Map<string, string>;
  turns: number;
  older: string | null;
  /** By an item's id, the earlier messages that `claude` merged into it, and whose text it holds too. */
  merged: Map<string, string[]>;
  /** The ids of the items that a rewind took back. */
  abandoned: Set<string>;
}

type Reply = Extract<TranscriptRecord, { type: 'assistant' }>;

export async function readPage(source: Source, older?: string, limit = PAGE): Promise<TranscriptPage> {
  const page: TranscriptPage = {
    items: new Map(),
    blockIds: new Map(),
    turns: 0,
    older: null,
    merged: new Map(),
    abandoned: new Set(),
  };
  const kept: { record: TranscriptRecord; changes: Change[] }[] = [];
  const replies: Reply[] = [];
  /** The calls whose results are on the page, and which are not yet. */
  const missingCalls = new Set<string>();
  let bytes = 0;
  let end: string | undefined;
  for await (const line of readHistoryBackwards(source, older)) {
    const changes = recordChanges(line.record);
    const ids = changes.flatMap((change) => (change.op === 'put' ? change.item.id : []));
    if (!line.live) for (const id of [...ids, ...messageIdsOf(line.record)]) page.abandoned.add(id);
    // The end of a task shows nothing, but it begins a turn.
    if (line.live && !end && changes.length === 0 && line.record.type === 'user' && !line.record.isMeta)
      kept.push({ record: line.record, changes });
    if (!line.live || changes.length === 0) continue;
    const startsTurn = line.record.type === 'user' && changes.some(isUserMessage);
    if (end) {
      page.older = end;
      if (missingCalls.size === 0 || startsTurn) break;
      // The older page has these calls too, without their results. Viewers join pages by id.
      const calls = changes.filter((change) => change.op === 'put' && missingCalls.delete(change.item.id));
      kept.push({ record: line.record, changes: calls });
      continue;
    }

    const subagent = await readSubagent(line.path, line.record, changes);
    kept.push({ record: line.record, changes: [...subagent.changes, ...changes] });
    if (line.record.type === 'assistant') replies.push(line.record);
    bytes += line.bytes + subagent.bytes;
    const earlier = messageIdsOf(line.record).filter((id) => !ids.includes(id));
    const last = ids.at(-1);
    if (last && earlier.length > 0) page.merged.set(last, earlier);

    for (const change of changes) if (change.op === 'result') missingCalls.add(change.id);
    for (const id of ids) missingCalls.delete(id);
    if (startsTurn) missingCalls.clear();
    const isFull = bytes > limit.bytes * (missingCalls.size > 0 ? OVERRUN : 1);
    if ((startsTurn && ++page.turns >= limit.turns) || isFull) end = line.position;
  }
  for (const change of timeTurns(kept.reverse())) applyChange(page.items, change);
  return { ...page, blockIds: blockIdsOf(replies.reverse()) };
}

function blockIdsOf(replies: Reply[]): Map<string, string> {
  const blockIds = new Map<string, string>();
  const blocksSoFar = new Map<string, number>();
  for (const reply of replies) {
    // Older versions of `claude` do not record a block's place.
    const index = reply.apiBlockIndex ?? blocksSoFar.get(reply.message.id) ?? 0;
    blocksSoFar.set(reply.message.id, index + reply.message.content.length);
    for (const change of assistantChanges(reply, { uuid: reply.uuid, at: 0 }, index))
      if (change.op === 'put' && change.item.uuid) blockIds.set(change.item.uuid, change.item.id);
  }
  return blockIds;
}

function isUserMessage(change: Change): boolean {
  return change.op === 'put' && change.item.kind === 'user';
}

/** A subagent has a transcript of its own, which the result of its call names. */
async function readSubagent(
  transcript: string,
  record: TranscriptRecord,
  [result]: Change[],
): Promise<{ changes: Change[]; bytes: number }> {
  const agentId = record.type === 'user' && (record.toolUseResult as { agentId?: unknown } | null | undefined)?.agentId;
  if (result?.op !== 'result' || typeof agentId !== 'string' || !/^[\w-]+$/.test(agentId))
    return { changes: [], bytes: 0 };
  const path = join(transcript.replace(/\.jsonl$/, ''), 'subagents', `agent-${agentId}.jsonl`);
  const groups: Change[][] = [];
  let bytes = 0;
  for await (const line of existsSync(path) ? readBackwards(path) : []) {
    const changes = recordChanges(line.record, result.id);
    groups.push(changes);
    if (changes.length > 0 && (bytes += line.bytes) > SUBAGENT_BYTES) break;
  }
  return { changes: groups.reverse().flat(), bytes };
}
