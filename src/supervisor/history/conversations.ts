// A folder's past conversations, from the two ends of each transcript.
import { open, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { nameFrom, oneLine } from '../../common/text';
import type { PastConversation } from '../../protocol/history';
import { KIB, MAX_LINE_BYTES } from '../../protocol/limits';
import { listFolder, parseJson } from '../../system/files';
import { isConversationId, readBackwards, transcriptFolder, type TranscriptRecord } from '../claude/transcript';
import { recordChanges } from '../claude/transcript-items';

const TITLE_LENGTH = 80;
/** `claude` repeats a conversation's title near the end of its transcript, to find it there itself. */
const TAIL_BYTES = 128 * KIB;
/** Past this length, `claude` cuts the name of a folder's transcripts and adds a hash. */
const FOLDER_NAME_LENGTH = 200;

export async function listConversations(configDir: string, folder: string): Promise<PastConversation[]> {
  const conversations = [];
  for (const path of transcriptsNear(configDir, folder)) {
    // One that cannot be read, or is deleted just now, must not hide the others.
    const conversation = await describe(path, folder).catch(() => undefined);
    if (conversation) conversations.push(conversation);
  }
  return conversations.sort((a, b) => b.updatedAt - a.updatedAt);
}

/** The transcripts of the folder, and of any other whose name is encoded alike. */
function transcriptsNear(configDir: string, folder: string): string[] {
  const usual = transcriptFolder(configDir, folder);
  const start = (name: string): string => name.slice(0, FOLDER_NAME_LENGTH);
  return listFolder(dirname(usual))
    .filter((name) => start(name) === start(basename(usual)))
    .map((name) => join(dirname(usual), name))
    .flatMap((project) => listFolder(project).map((name) => join(project, name)))
    .filter((path) => isConversationId(basename(path, '.jsonl')) && path.endsWith('.jsonl'));
}

async function describe(path: string, folder: string): Promise<PastConversation | undefined> {
  const opening = await openingOf(path);
  if (opening?.cwd !== folder) return undefined;
  const { size, mtimeMs } = await stat(path);
  const title = oneLine((await givenTitle(path, size)) ?? opening.text, TITLE_LENGTH) || 'Untitled';
  return { conversationId: basename(path, '.jsonl'), title, updatedAt: mtimeMs };
}

/** A session's name from the first message of a transcript that gives one. */
export async function firstWordsOf(path: string): Promise<string | null> {
  for await (const { text } of openingMessages(path)) {
    const name = text && nameFrom(text);
    if (name) return name;
  }
  return null;
}

/** Where it began, and the first thing that the user said; a command such as /clear only if nothing follows. */
async function openingOf(path: string): Promise<{ cwd?: string; text: string } | undefined> {
  let opening: { cwd?: string; text: string } | undefined;
  for await (const { record, text } of openingMessages(path)) {
    if (record.type === 'assistant' && opening) break;
    if (record.type !== 'user' || text === undefined) continue;
    opening = { cwd: opening?.cwd ?? record.cwd, text };
    if (!text.startsWith('/')) break;
  }
  return opening;
}

/** The records at the start of a transcript, each with its text if it is a message of the user's. */
async function* openingMessages(path: string): AsyncGenerator<{ record: TranscriptRecord; text?: string }> {
  const file = await open(path);
  try {
    for await (const line of file.readLines({ end: MAX_LINE_BYTES })) {
      const record = parseJson(line) as TranscriptRecord | null | undefined;
      if (!record) continue;
      const [change] = recordChanges(record);
      yield { record, text: change?.op === 'put' && change.item.kind === 'user' ? change.item.text : undefined };
    }
  } finally {
    await file.close();
  }
}

/** The name that the user gave it in `claude`, else the one that `claude` made up. */
async function givenTitle(path: string, size: number): Promise<string | undefined> {
  let generated: string | undefined;
  for await (const { record, offset } of readBackwards(path)) {
    const { customTitle, aiTitle } = record as { customTitle?: unknown; aiTitle?: unknown };
    if (typeof customTitle === 'string' && customTitle) return customTitle;
    if (typeof aiTitle === 'string') generated ??= aiTitle;
    if (offset < size - TAIL_BYTES) break;
  }
  return generated;
}
