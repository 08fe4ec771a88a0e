// Finds and reads the transcripts of `claude`, from the tail. Belay never writes one.
import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { SDKAssistantMessage } from '@anthropic-ai/claude-agent-sdk';
import { KIB, MAX_LINE_BYTES } from '../../protocol/limits';
import { listFolder, parseJson } from '../../system/files';
import type { Content } from './stream';

const CHUNK_BYTES = 256 * KIB;
const LINE_FEED = 0x0a;

interface Common {
  uuid: string;
  timestamp?: string;
  cwd?: string;
  isSidechain?: boolean;
}

/** The records that Belay reads. A transcript has many more types. */
export type TranscriptRecord = Common &
  (
    | {
        type: 'user';
        message: { content: Content };
        isMeta?: boolean;
        isCompactSummary?: boolean;
        mergedSendUuids?: string[];
        toolUseResult?: unknown;
        /** Set on the result of a call whose prompt got no answer. */
        toolDenialUnanswered?: string;
      }
    | ({
        type: 'assistant';
        apiBlockIndex?: number;
        apiErrorStatus?: number;
        quotaLimits?: { resetsAt?: number };
      } & Pick<SDKAssistantMessage, 'message' | 'error'>)
    | {
        type: 'attachment';
        attachment: { type: string; prompt?: Content; source_uuid?: string; mergedSendUuids?: string[] };
      }
    | { type: 'system'; subtype: string; content?: string }
  );

export interface TranscriptLine {
  record: TranscriptRecord;
  /** Where its line starts in the file. */
  offset: number;
  bytes: number;
}

export function isConversationId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}

/** Where the transcripts of a folder usually are. Other folders can share it, and a long name gets a hash instead. */
export function transcriptFolder(configDir: string, cwd: string): string {
  return join(configDir, 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
}

export function findTranscript(configDir: string, cwd: string, conversationId: string): string | undefined {
  if (!isConversationId(conversationId)) return undefined;
  const name = `${conversationId}.jsonl`;
  const usual = join(transcriptFolder(configDir, cwd), name);
  if (existsSync(usual)) return usual;
  const projects = join(configDir, 'projects');
  return listFolder(projects)
    .map((project) => join(projects, project, name))
    .find((path) => existsSync(path));
}

/** The newest record of the conversation itself. `claude` cannot resume a transcript that has none. */
export async function lastMessage(path: string): Promise<TranscriptRecord | undefined> {
  for await (const { record } of readBackwards(path)) {
    if (record.type === 'user' || record.type === 'assistant') return record;
  }
  return undefined;
}

/** The records before `end`, newest first. A line that is torn, damaged or over the limit is passed over. */
export async function* readBackwards(path: string, end = Infinity): AsyncGenerator<TranscriptLine> {
  const file = await open(path);
  try {
    let parts: Buffer[] = [];
    let bytes = 0;
    for (let position = Math.min(end, (await file.stat()).size); position > 0;) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, position));
      position -= chunk.length;
      await file.read(chunk, 0, chunk.length, position);
      for (let stop = chunk.length; stop >= 0;) {
        const start = stop === 0 ? 0 : chunk.lastIndexOf(LINE_FEED, stop - 1) + 1;
        bytes += stop - start;
        parts = bytes > MAX_LINE_BYTES ? [] : [chunk.subarray(start, stop), ...parts];
        if (start === 0 && position > 0) break;
        const record = parseJson(Buffer.concat(parts).toString()) as Partial<TranscriptRecord> | null | undefined;
        if (typeof record?.type === 'string')
          yield { record: record as TranscriptRecord, offset: position + start, bytes };
        parts = [];
        bytes = 0;
        stop = start - 1;
      }
    }
  } finally {
    await file.close();
  }
}

/** The ids of the user's messages that a record delivers: its own, and those merged into it or taken up mid-turn. */
export function messageIdsOf(record: TranscriptRecord): string[] {
  if (record.type === 'user') return [...(record.mergedSendUuids ?? []), record.uuid];
  if (record.type !== 'attachment' || record.attachment.type !== 'queued_command') return [];
  const { mergedSendUuids = [], source_uuid = record.uuid } = record.attachment;
  return [...mergedSendUuids, source_uuid];
}
