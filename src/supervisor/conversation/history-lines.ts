// A session's history as the lines of its transcripts, newest first.
import { BelayError } from '../../protocol/errors';
import { parseJson } from '../../system/files';
import { readBranchBackwards, type BranchLine, type Link } from '../claude/live-branch';
import { findTranscript } from '../claude/transcript';
import type { SessionRecord } from '../store/record';

export type Source = Pick<
  SessionRecord,
  'configDir' | 'cwd' | 'conversationIds' | 'resumedId' | 'forkOf' | 'forkAt' | 'forkAfter'
>;

export interface HistoryLine extends BranchLine {
  conversationId: string;
  path: string;
  /** A conversation's id, an offset in its transcript and, as JSON, the link to follow from there. */
  position: string;
}

/** `older` is the position to go on from. */
export async function* readHistoryBackwards(source: Source, older?: string): AsyncGenerator<HistoryLine> {
  const { configDir, cwd, forkOf, forkAt } = source;
  const [olderId, offset = Infinity, ...linkParts] = older?.split(':') ?? [];
  // A viewer may have got its position before the copy had a transcript.
  const ids = conversationsOf(source, olderId !== undefined && olderId === forkOf);
  const lastId = olderId ?? ids.at(-1) ?? '';
  if (older && !ids.includes(lastId)) throw new BelayError('The history has changed. Open the session again.');
  let [end, link] = [Number(offset), parseJson(linkParts.join(':')) as Link];
  for (const conversationId of ids.slice(0, ids.indexOf(lastId) + 1).reverse()) {
    const path = findTranscript(configDir, cwd, conversationId);
    if (conversationId === forkOf && !source.conversationIds.includes(forkOf))
      end = Math.min(end, forkAt?.bytes ?? end);
    if (path) {
      for await (const line of readBranchBackwards(path, end, link)) {
        const position = `${conversationId}:${line.offset}:${line.link === undefined ? '' : JSON.stringify(line.link)}`;
        yield { ...line, conversationId, path, position };
      }
    }
    [end, link] = [Infinity, undefined];
  }
}

/** Oldest first. A copy has no transcript until its first message, so until then its original stands in for it. */
export function conversationsOf(source: Source, withOriginal = false): string[] {
  const { configDir, cwd, conversationIds, resumedId = '', forkOf, forkAfter = '' } = source;
  const copy = conversationIds.indexOf(forkAfter) + 1;
  const borrows = forkOf && (withOriginal || !findTranscript(configDir, cwd, conversationIds[copy] ?? ''));
  const all = borrows ? conversationIds.toSpliced(copy, 0, forkOf) : conversationIds;
  return all.slice(Math.max(all.indexOf(resumedId), 0));
}
