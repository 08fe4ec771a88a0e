// A page of history: the newest turns before a point, across a session's conversations.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { applyChange, type Items } from '../../common/items';
import type { Change } from '../../protocol/conversation';
import { BelayError } from '../../protocol/errors';
import { MIB, PAGE_TURNS } from '../../protocol/limits';
import { findTranscript, messageIdsOf, readBackwards, type TranscriptRecord } from '../claude/transcript';
import { recordChanges } from '../claude/transcript-items';
import type { SessionRecord } from '../store/record';

/** A page ends early, at the start of a turn, once it is this large. */
const PAGE_BYTES = 16 * MIB;
/** How much of a subagent's work is shown under its call. */
const SUBAGENT_BYTES = MIB;

export interface TranscriptPage {
  items: Items;
  turns: number;
  older: string | null;
  /** By an item's id, the earlier messages that `claude` merged into it, and whose text it holds too. */
  merged: Map<string, string[]>;
}

type Source = Pick<SessionRecord, 'configDir' | 'cwd' | 'conversationIds' | 'forkOf'>;

export async function readPage(source: Source, older?: string): Promise<TranscriptPage> {
  const page: TranscriptPage = { items: new Map(), turns: 0, older: null, merged: new Map() };
  const kept: { record: TranscriptRecord; path: string }[] = [];
  let bytes = 0;
  let full: string | undefined;
  for await (const line of readAllBackwards(source, older)) {
    const changes = recordChanges(line.record);
    if (changes.length === 0) continue;
    if (full) {
      page.older = full;
      break;
    }
    kept.push(line);
    bytes += line.bytes;
    if (line.record.type !== 'user' || !changes.some(isUserMessage)) continue;
    if (++page.turns >= PAGE_TURNS || bytes > PAGE_BYTES) full = line.position;
  }

  const blocksSoFar = new Map<string, number>();
  for (const { record, path } of kept.reverse()) {
    let index = 0;
    if (record.type === 'assistant') {
      index = blocksSoFar.get(record.message.id) ?? 0;
      blocksSoFar.set(record.message.id, index + record.message.content.length);
    }
    const changes = recordChanges(record, index);
    for (const change of [...(await subagentChanges(path, record, changes)), ...changes])
      applyChange(page.items, change);
    const [last, ...earlier] = messageIdsOf(record).reverse();
    if (last && earlier.length > 0) page.merged.set(last, earlier.reverse());
  }
  return page;
}

function isUserMessage(change: Change): boolean {
  return change.op === 'put' && change.item.kind === 'user';
}

async function* readAllBackwards(
  { configDir, cwd, conversationIds, forkOf }: Source,
  older: string | undefined,
): AsyncGenerator<{ record: TranscriptRecord; bytes: number; path: string; position: string }> {
  const find = (id: string | undefined): string | undefined => id && findTranscript(configDir, cwd, id);
  // A fork has no transcript of its own until its first message.
  const ids = forkOf && !find(conversationIds[0]) ? [forkOf, ...conversationIds] : conversationIds;
  const [lastId = ids.at(-1), end = Infinity] = older?.split(':') ?? [];
  if (older && !ids.includes(lastId ?? '')) throw new BelayError('The history has changed. Open the session again.');
  for (const id of ids.slice(0, ids.indexOf(lastId ?? '') + 1).reverse()) {
    const path = find(id);
    if (!path) continue;
    for await (const { record, bytes, offset } of readBackwards(path, id === lastId ? Number(end) : Infinity)) {
      yield { record, bytes, path, position: `${id}:${offset}` };
    }
  }
}

/** A subagent has a transcript of its own, which the result of its call names. */
async function subagentChanges(transcript: string, record: TranscriptRecord, [result]: Change[]): Promise<Change[]> {
  const agentId = record.type === 'user' && (record.toolUseResult as { agentId?: unknown } | null | undefined)?.agentId;
  if (result?.op !== 'result' || typeof agentId !== 'string' || !/^[\w-]+$/.test(agentId)) return [];
  const path = join(transcript.replace(/\.jsonl$/, ''), 'subagents', `agent-${agentId}.jsonl`);
  const groups: Change[][] = [];
  let bytes = 0;
  for await (const line of existsSync(path) ? readBackwards(path) : []) {
    const changes = recordChanges(line.record, 0, result.id);
    groups.push(changes);
    if (changes.length > 0 && (bytes += line.bytes) > SUBAGENT_BYTES) break;
  }
  return groups.reverse().flat();
}
