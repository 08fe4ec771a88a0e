import { Signal } from '../ipc/timing';
import { BelayError, messageOf } from '../protocol/errors';
import { formatFrame, type FrameKind } from '../protocol/frames';
import type { Batch, Input } from '../protocol/keeper';
import { MIB, POLL_MS } from '../protocol/limits';
import type { Journal } from './journal';

/** How much a supervisor may fall behind before it has to catch up from the journal. */
const MAX_UNREAD_CHARACTERS = 4 * MIB;
/** A repeat comes within moments of the original, so only the newest ids are worth remembering. */
const MAX_REMEMBERED_INPUTS = 10_000;

export interface Entry {
  kind: FrameKind;
  data: string;
  id?: string;
}

interface Chunk {
  lastSeq: number;
  frames: string;
}

/** Numbers frames, saves them, and holds them for the supervisor, in that order. */
export class Feed {
  /** The newest frame. */
  seq = 0;
  private unread: Chunk[] = [];
  private unreadCharacters = 0;
  private unsaved: string | undefined;
  private readonly inputIds = new Set<string>();
  private readonly preciousSeqs = new Map<string, number>();
  private readonly grew = new Signal();

  constructor(private readonly journal: Journal) {}

  /** Goes on when the disk is full: the supervisor still gets the frames, and is told that they are not saved. */
  add(entries: Entry[], sync = false): void {
    if (entries.length === 0) return;
    const frames = this.format(entries);
    try {
      this.journal.append(this.seq + 1, frames, sync);
      this.unsaved = undefined;
    } catch (error) {
      this.unsaved = messageOf(error);
    }
    this.offer(entries.length, frames);
  }

  /** Saves the opening inputs and the `start` frame as one, so that a run has all of them or never began. */
  open(inputs: Input[]): void {
    this.addOrRefuse([...inputs.map(entryOf), { kind: 'start', data: '' }]);
    for (const [index, input] of inputs.entries()) this.remember(input, index + 1);
  }

  /** False for an input that was added before. */
  addInput(input: Input): boolean {
    if (this.inputIds.has(input.id)) return false;
    if (input.precious) this.addOrRefuse([entryOf(input)]);
    else this.add([entryOf(input)], true);
    this.remember(input, this.seq);
    return true;
  }

  async read(from: number, pending: string[]): Promise<Batch> {
    for (const [id, seq] of this.preciousSeqs) {
      if (seq >= from || pending.includes(id)) continue;
      this.preciousSeqs.delete(id);
      this.journal.pinned.delete(seq);
    }
    this.dropWhile(({ lastSeq }) => lastSeq < from);
    if (from > this.seq) await this.grew.wait(POLL_MS);
    return { frames: this.unread.map(({ frames }) => frames).join(''), seq: this.seq, unsaved: this.unsaved };
  }

  private addOrRefuse(entries: Entry[]): void {
    const frames = this.format(entries);
    try {
      this.journal.append(this.seq + 1, frames, true);
    } catch (error) {
      const message = `Nothing was sent, because it could not be saved first (${messageOf(error)}).`;
      throw new BelayError(`${message} Free some disk space and try again.`, 'disk-full');
    }
    this.unsaved = undefined;
    this.offer(entries.length, frames);
  }

  private remember({ id, precious }: Input, seq: number): void {
    if (precious) {
      this.preciousSeqs.set(id, seq);
      this.journal.pinned.add(seq);
    }
    this.inputIds.add(id);
    for (const oldest of this.inputIds) {
      if (this.inputIds.size <= MAX_REMEMBERED_INPUTS) break;
      this.inputIds.delete(oldest);
    }
  }

  private format(entries: Entry[]): string {
    const at = Date.now();
    return entries
      .map(({ kind, data, id = '' }, i) => formatFrame({ seq: this.seq + 1 + i, at, kind, id, data }))
      .join('');
  }

  private offer(count: number, frames: string): void {
    this.seq += count;
    this.dropWhile(() => this.unreadCharacters > MAX_UNREAD_CHARACTERS);
    this.unread.push({ lastSeq: this.seq, frames });
    this.unreadCharacters += frames.length;
    this.grew.notify();
  }

  private dropWhile(condition: (oldest: Chunk) => boolean): void {
    for (let oldest; (oldest = this.unread[0]) && condition(oldest); this.unread.shift()) {
      this.unreadCharacters -= oldest.frames.length;
    }
  }
}

function entryOf({ id, line }: Input): Entry {
  if (line.includes('\n')) throw new BelayError('An input must be one line.');
  return { kind: 'in', id, data: line };
}
