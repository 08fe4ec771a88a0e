import { BelayError, messageOf } from '../protocol/errors';
import { formatFrame, type FrameKind } from '../protocol/frames';
import type { Batch, Input } from '../protocol/keeper';
import { FRAME_POLL_MS, MIB } from '../protocol/limits';
import { Signal, untilNext } from '../system/timing';
import type { Journal } from './journal';

/** How much is held for a supervisor that is behind, or for a disk that is full. Past it, only the journal has it. */
const MAX_HELD_CHARACTERS = 4 * MIB;
/** A repeat comes within moments of the original, so only the newest ids are worth remembering. */
const MAX_REMEMBERED_INPUTS = 10_000;

export interface Entry {
  kind: FrameKind;
  data: string;
  id?: string;
}

interface Chunk {
  firstSeq: number;
  lastSeq: number;
  frames: string;
}

/** Numbers frames, and holds them until the journal and the supervisor both have them. */
export class Feed {
  /** The newest frame. */
  seq = 0;
  private readonly held: Chunk[] = [];
  private heldCharacters = 0;
  /** The newest frame in the journal, and why the ones after it are not. */
  private savedSeq = 0;
  private unsaved: string | undefined;
  private readonly inputIds = new Set<string>();
  private readonly preciousSeqs = new Map<string, number>();
  private readonly grew = new Signal();

  constructor(private readonly journal: Journal) {}

  /** Goes on when the disk is full: the supervisor still gets the frames, and is told that they are not saved. */
  add(entries: Entry[], sync = false): void {
    if (entries.length === 0) return;
    this.hold(this.format(entries));
    this.trySave(sync);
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
    // The next supervisor will need what this one has read and the journal lacks, such as an open prompt.
    this.dropWhile(({ lastSeq }) => lastSeq < from && lastSeq <= this.savedSeq);
    if (from > this.seq) await this.grew.wait(untilNext(FRAME_POLL_MS));
    this.trySave(false);
    const unread = this.heldAfter(from - 1);
    return { frames: unread.map(({ frames }) => frames).join(''), seq: this.seq, unsaved: this.unsaved };
  }

  private addOrRefuse(entries: Entry[]): void {
    const chunk = this.format(entries);
    try {
      this.save([...this.heldAfter(this.savedSeq), chunk], true);
    } catch (error) {
      const message = `Nothing was sent, because it could not be saved first (${messageOf(error)}).`;
      throw new BelayError(`${message} Free some disk space and try again.`, 'disk-full');
    }
    this.hold(chunk);
  }

  private trySave(sync: boolean): void {
    try {
      this.save(this.heldAfter(this.savedSeq), sync);
    } catch (error) {
      this.unsaved = messageOf(error);
    }
  }

  private save(chunks: Chunk[], sync: boolean): void {
    for (const chunk of chunks) {
      this.journal.append(chunk.firstSeq, chunk.frames, sync && chunk === chunks.at(-1));
      this.savedSeq = chunk.lastSeq;
    }
    this.unsaved = undefined;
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

  private format(entries: Entry[]): Chunk {
    const [firstSeq, at] = [this.seq + 1, Date.now()];
    const frames = entries.map(({ kind, data, id = '' }, i) => formatFrame({ seq: firstSeq + i, at, kind, id, data }));
    return { firstSeq, lastSeq: this.seq + entries.length, frames: frames.join('') };
  }

  private hold(chunk: Chunk): void {
    this.seq = chunk.lastSeq;
    this.dropWhile(() => this.heldCharacters > MAX_HELD_CHARACTERS);
    this.held.push(chunk);
    this.heldCharacters += chunk.frames.length;
    this.grew.notify();
  }

  private heldAfter(seq: number): Chunk[] {
    return this.held.slice(this.held.findLastIndex(({ lastSeq }) => lastSeq <= seq) + 1);
  }

  private dropWhile(condition: (oldest: Chunk) => boolean): void {
    for (let oldest; (oldest = this.held[0]) && condition(oldest); this.held.shift()) {
      this.heldCharacters -= oldest.frames.length;
    }
  }
}

function entryOf({ id, line }: Input): Entry {
  if (line.includes('\n')) throw new BelayError('An input must be one line.');
  return { kind: 'in', id, data: line };
}
