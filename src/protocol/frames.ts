// A frame is one line of a journal, and travels between keeper and supervisor in the same form.

/** The first line of every journal segment. */
export const JOURNAL_HEADER = 'belay-journal 1\n';

export type FrameKind =
  /** A line for the child's stdin, or the reply to a post. */
  | 'in'
  /** The child is about to be spawned: all of its opening input is in the journal. */
  | 'start'
  | 'out'
  | 'err'
  /** An output line was over the limit; the data is its length in bytes. */
  | 'skip'
  /** Handed in by a hook. */
  | 'post'
  /** The hook that was waiting for a reply to a post has left. */
  | 'gone'
  /** The data is an `Exit`. */
  | 'exit';

export interface Frame {
  seq: number;
  at: number;
  kind: FrameKind;
  /** Of an input or a post; otherwise empty. */
  id: string;
  /** Holds no line feed. */
  data: string;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why the child could not be spawned. */
  failure?: string;
  /** What a terminal that failed last showed. */
  screen?: string;
}

export function formatFrame({ seq, at, kind, id, data }: Frame): string {
  return `${seq}\t${at}\t${kind}\t${encodeURIComponent(id)}\t${data}\n`;
}

const FRAME_START = /(\d+)\t(\d+)\t([a-z]+)\t([^\t\n]*)\t/y;

/** The whole frames in `text`. A torn last line, a header and a damaged line are passed over. */
export function parseFrames(text: string): Frame[] {
  const frames: Frame[] = [];
  for (let start = 0, end; (end = text.indexOf('\n', start)) !== -1; start = end + 1) {
    FRAME_START.lastIndex = start;
    const [, seq, at, kind, id] = FRAME_START.exec(text) ?? [];
    if (id === undefined) continue;
    const data = text.slice(FRAME_START.lastIndex, end);
    frames.push({ seq: Number(seq), at: Number(at), kind: kind as FrameKind, id: decodeURIComponent(id), data });
  }
  return frames;
}
