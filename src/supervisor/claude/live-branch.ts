// Which lines of a transcript are the conversation, and which a rewind has abandoned.
//
// The records form a tree by `parentUuid`, but the path up from the last one is not the whole conversation: results of
// parallel calls hang beside it, and it jumps at compactions. So the file's order is kept, and a line is left out only
// on proof: the path passes over it, and it is a message of the user's or follows from one that is left out.
import { KIB } from '../../protocol/limits';
import { Lookback } from './lookback';
import {
  isBoundary,
  messageIdsOf,
  readChunksBackwards,
  timeOf,
  type TranscriptLine,
  type TranscriptRecord,
} from './transcript';

/** A record that a compaction wrote again is noticed when its first line, or the compaction, is this near. */
const REPEAT_BYTES = 512 * KIB;

/** The next record up the path. Null when the path has ended, and undefined when it goes on at the next message. */
export type Link = string | null | undefined;

export interface BranchLine extends TranscriptLine {
  live: boolean;
  /** With `offset`, what `readBranchBackwards` needs to go on after this line. */
  link: Link;
}

/** Each record before `end` once, newest first. One that was written twice is in its first place. */
export function readBranchBackwards(path: string, end = Infinity, link?: Link): AsyncGenerator<BranchLine> {
  return follow(new Lookback(path, end, REPEAT_BYTES), link);
}

async function* follow(lookback: Lookback, link?: Link): AsyncGenerator<BranchLine> {
  let abandoned: Set<string> | undefined;
  let isTail = link === undefined;
  try {
    for (let line; (line = await lookback.take());) {
      const { record } = line;
      if (record.type === 'last-prompt') {
        if (isTail && record.rewound) [link, isTail] = [await linkOfRewind(record, lookback), false];
        continue;
      }
      if (await isRepeat(record, lookback)) continue;
      if (link !== undefined && link !== record.uuid && !abandoned) {
        abandoned = await findAbandoned(line, link, lookback);
        if (!abandoned) link = undefined;
      }
      if (link === undefined ? isMessage(record) || isBoundary(record) : link === record.uuid)
        [link, abandoned, isTail] = [linkOf(record), undefined, false];
      yield { ...line, live: !abandoned?.has(record.uuid), link };
    }
  } finally {
    await lookback.close();
  }
}

/** The newest message of the live branch. `claude` cannot resume a transcript that has none. */
export async function lastMessage(path: string, end = Infinity): Promise<TranscriptRecord | undefined> {
  for await (const { record, live } of follow(new Lookback(path, end, 0))) {
    if (live && isMessage(record)) return record;
  }
  return undefined;
}

/** For a transcript with no live message: whether a rewind has abandoned all that it had. */
export async function wasEmptied(path: string): Promise<boolean> {
  for await (const { record, live } of follow(new Lookback(path, Infinity, 0))) if (isMessage(record)) return !live;
  return false;
}

/** Where the conversation ends now: its last message, and the size of the file up to its last whole line. */
export async function transcriptEnd(path: string): Promise<{ uuid: string; bytes: number } | undefined> {
  for await (const { lines } of readChunksBackwards(path)) {
    // What follows the last line feed is empty, or is being written.
    const bytes = lines[0]?.offset;
    if (bytes === undefined) continue;
    const last = await lastMessage(path, bytes);
    return last && { uuid: last.uuid, bytes };
  }
  return undefined;
}

/** Of the lines from `newest` back to the linked record. Undefined when that record cannot be found. */
async function findAbandoned(
  newest: TranscriptLine,
  link: string | null,
  lookback: Lookback,
): Promise<Set<string> | undefined> {
  await lookback.search(() => link !== null && !!lookback.find(link));
  const stop = link === null ? (lookback.atStart ? -1 : undefined) : lookback.find(link)?.offset;
  if (stop === undefined) return undefined;
  const passed = [newest];
  for (const line of lookback.loaded()) {
    if (line.offset <= stop) break;
    if (lookback.find(line.record.uuid) === line) passed.push(line);
  }
  // A rewind cannot reach a first message that has been summarised, so this root is something else.
  if (link === null && passed.some(({ record }) => isBoundary(record))) return undefined;

  const abandoned = new Set<string>();
  for (const { record } of passed.reverse()) {
    const parent = record.parentUuid;
    if (parent === undefined) continue;
    // Two programs that write at once interleave their turns, so the message that a reply follows can lie further back.
    const isStray = record.type === 'assistant' && parent !== null && (lookback.find(parent)?.offset ?? stop) < stop;
    if (isPrompt(record) || isStray || (parent !== null && abandoned.has(parent))) abandoned.add(record.uuid);
  }
  return abandoned;
}

/** A record that a compaction wrote again keeps its time, which tells how far back its first line can be. */
async function isRepeat(record: TranscriptRecord, lookback: Lookback): Promise<boolean> {
  const boundary = lookback.nearestBoundary;
  if (boundary && timeOf(record) < timeOf(boundary.record)) {
    await lookback.search(() => {
      const { offset, record: oldest } = lookback.oldest ?? boundary;
      return !!lookback.find(record.uuid) || (offset < boundary.offset && timeOf(oldest) < timeOf(record));
    });
  }
  return !!lookback.find(record.uuid);
}

/** The leaf is the last message that stays. What follows it up to the cut, such as a command's output, stays too. */
async function linkOfRewind(
  { leafUuid, cutUuid }: Extract<TranscriptRecord, { type: 'last-prompt' }>,
  lookback: Lookback,
): Promise<Link> {
  if (!leafUuid || !cutUuid) return leafUuid;
  await lookback.search(() => !!(lookback.find(cutUuid) ?? lookback.find(leafUuid)));
  return lookback.find(cutUuid)?.record.parentUuid ?? leafUuid;
}

function linkOf(record: TranscriptRecord): Link {
  if (record.type === 'user' && record.isCompactSummary) return undefined;
  if (record.type !== 'system' || !isBoundary(record)) return record.parentUuid;
  // Only a compaction that the user asked for can come straight after a rewind, so only its link says anything.
  const { trigger, messagesSummarized, preservedSegment: kept } = record.compactMetadata ?? {};
  if (trigger !== 'manual') return undefined;
  if (kept?.tailUuid && kept.anchorUuid !== record.uuid) return kept.tailUuid;
  return messagesSummarized === undefined ? (record.logicalParentUuid ?? undefined) : undefined;
}

function isMessage({ type }: TranscriptRecord): boolean {
  return type === 'user' || type === 'assistant';
}

/** What a rewind goes back to. */
function isPrompt(record: TranscriptRecord): boolean {
  if (record.type === 'system') return record.subtype === 'local_command';
  if (record.type === 'attachment') return messageIdsOf(record).length > 0;
  if (record.type !== 'user' || record.isCompactSummary) return false;
  const content: unknown = (record.message as typeof record.message | undefined)?.content;
  return !Array.isArray(content) || !content.some((block?: { type?: string }) => block?.type === 'tool_result');
}
