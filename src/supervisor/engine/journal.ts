// Reads what keepers write, whether or not they still run.
import { readFile } from 'node:fs/promises';
import { BelayError, hasCode } from '../../protocol/errors';
import { JOURNAL_HEADER, parseFrames, type Frame } from '../../protocol/frames';
import { readJson, readText, replaceFile } from '../../system/files';
import { checkpointPath, listSegments } from '../../system/state/run-files';

/** The saved frames with numbers from `from` to `to`, a segment at a time. Numbers may jump where frames are gone. */
export async function* readJournal(runFolder: string, from: number, to = Infinity): AsyncGenerator<Frame[]> {
  const segments = listSegments(runFolder);
  for (const [index, { path, firstSeq }] of segments.entries()) {
    if (firstSeq > to) return;
    if ((segments[index + 1]?.firstSeq ?? Infinity) <= from) continue;
    const frames = parseFrames(await readSegment(path)).filter(({ seq }) => seq >= from && seq <= to);
    if (frames.length > 0) yield frames;
  }
}

/** Whether the journal got as far as `start`. If not, its keeper spawned nothing, and its opening may be torn. */
export async function hasBegun(runFolder: string): Promise<boolean> {
  for await (const frames of readJournal(runFolder, 1)) {
    if (frames.some(({ kind }) => kind !== 'in' && kind !== 'exit')) return true;
  }
  return false;
}

/** The saved frames with these numbers. It reads only the segments that hold them. */
export function findFrames(runFolder: string, seqs: number[]): Frame[] {
  const segments = listSegments(runFolder);
  const paths = new Set(seqs.flatMap((seq) => segments.findLast(({ firstSeq }) => firstSeq <= seq)?.path ?? []));
  return [...paths].flatMap((path) => parseFrames(readText(path) ?? '').filter(({ seq }) => seqs.includes(seq)));
}

async function readSegment(path: string): Promise<string> {
  try {
    const text = await readFile(path, 'utf8');
    if (/^belay-journal \d+\n/.test(text) && !text.startsWith(JOURNAL_HEADER)) {
      throw new BelayError(`${path} is from a newer Belay. Update Belay to open this session.`);
    }
    return text;
  } catch (error) {
    // Its keeper trimmed it just now.
    if (hasCode(error, 'ENOENT')) return '';
    throw error;
  }
}

/** A checkpoint is a fold's state, saved so that the next supervisor need not read the whole journal. */
export function readCheckpoint(runFolder: string): { version?: number; state?: unknown } {
  return readJson(checkpointPath(runFolder)) ?? {};
}

/** A checkpoint is only a cache, so a failure is only logged. */
export function writeCheckpoint(runFolder: string, version: number, state: unknown): void {
  try {
    replaceFile(checkpointPath(runFolder), JSON.stringify({ version, state }));
  } catch (error) {
    console.error('A checkpoint was not saved:', error);
  }
}
