// Reads what keepers write, whether or not they still run.
import { readFile } from 'node:fs/promises';
import { readJson, replaceFile } from '../../system/files';
import { checkpointPath, listSegments } from '../../system/state/run-files';
import { BelayError, hasCode } from '../../protocol/errors';
import { JOURNAL_HEADER, parseFrames, type Frame } from '../../protocol/frames';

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

/** A fold's state, saved so that the next supervisor need not read the whole journal. Only ever a cache. */
export class Checkpoint<State> {
  private readonly path: string;

  /** `version` changes whenever the state's shape or meaning does. */
  constructor(
    runFolder: string,
    private readonly version: number,
  ) {
    this.path = checkpointPath(runFolder);
  }

  read(): State | undefined {
    const saved = readJson(this.path) as { version?: number; state: State } | null | undefined;
    return saved?.version === this.version ? saved.state : undefined;
  }

  write(state: State): void {
    try {
      replaceFile(this.path, JSON.stringify({ version: this.version, state }));
    } catch (error) {
      console.error('A checkpoint was not saved:', error);
    }
  }
}
