import type { Change, ConversationUpdate, Details, Page } from '../../protocol/conversation';
import { MIB, POLL_MS, UNWATCHED_MS } from '../../protocol/limits';
import { randomHex } from '../../system/files';
import { Signal, type Clock } from '../../system/timing';
import type { Peer } from '../peers';

/** How far a viewer may fall behind before it takes a new snapshot, in characters of the frames behind the changes. */
const MAX_BACKLOG = 8 * MIB;
/** Runs that keep restarting must not leave a viewer with nothing. */
const SNAPSHOT_TRIES = 5;

export interface SnapshotSource {
  /** Settles when there is a state to read. */
  known(): Promise<void>;
  runId(): string | undefined;
  /** Takes the state before it returns, and then reads the conversation up to there. */
  read(): Promise<{ page: Page; details: Details }>;
}

interface Entry {
  changes: Change[];
  details: Details | undefined;
  size: number;
}

/** The recent changes of one conversation, for all of its viewers. A cursor is an epoch and a count of entries. */
export class ConversationFeed {
  watchedAt = 0;
  /** When each client last asked. */
  private readonly viewers = new Map<Peer, number>();
  private epoch = randomHex(4);
  private entries: Entry[] = [];
  private dropped = 0;
  private size = 0;
  private cancelUnwatch: (() => void) | undefined;
  private readonly grew = new Signal();

  constructor(
    private readonly clock: Clock,
    private readonly source: SnapshotSource,
  ) {}

  get watched(): boolean {
    return this.cancelUnwatch !== undefined;
  }

  push(changes: Change[], details: Details | undefined, size: number): void {
    if (!this.watched || (changes.length === 0 && !details)) return;
    for (let oldest; this.size > MAX_BACKLOG && (oldest = this.entries.shift()); this.dropped++)
      this.size -= oldest.size;
    this.entries.push({ changes, details, size });
    this.size += size;
    this.grew.notify();
  }

  /** Has every viewer take a new snapshot, for when the conversation has changed other than by frames. */
  reset(): void {
    this.epoch = randomHex(4);
    this.entries = [];
    this.dropped = this.size = 0;
    this.grew.notify();
  }

  hasViewerBesides(peer: Peer): boolean {
    return [...this.viewers].some(
      ([other, at]) => other !== peer && !other.link.closed && this.clock.now() - at < UNWATCHED_MS,
    );
  }

  async read(cursor: string | undefined, peer: Peer): Promise<ConversationUpdate> {
    this.viewers.set(peer, (this.watchedAt = this.clock.now()));
    this.cancelUnwatch?.();
    this.cancelUnwatch = this.clock.after(UNWATCHED_MS, () => {
      this.cancelUnwatch = undefined;
      this.viewers.clear();
      this.reset();
    });
    if (cursor === this.cursor) await this.grew.wait(POLL_MS);

    const [epoch, count] = cursor?.split(':') ?? [];
    if (epoch !== this.epoch || !(Number(count) >= this.dropped)) return this.snapshot();
    const fresh = this.entries.slice(Number(count) - this.dropped);
    const details = fresh.findLast((entry) => entry.details)?.details;
    return { cursor: this.cursor, changes: joinAppends(fresh.flatMap(({ changes }) => changes)), details };
  }

  private get cursor(): string {
    return `${this.epoch}:${this.dropped + this.entries.length}`;
  }

  private async snapshot(triesLeft = SNAPSHOT_TRIES): Promise<ConversationUpdate> {
    await this.source.known();
    // The cursor and the state are taken in one instant, so nothing falls between the snapshot and the feed.
    const [cursor, runId] = [this.cursor, this.source.runId()];
    const { page, details } = await this.source.read();
    // A run that began meanwhile may have put merged messages in the transcript, which the feed will give one by one.
    if (runId !== this.source.runId() && triesLeft > 1) return this.snapshot(triesLeft - 1);
    return { cursor, snapshot: page, changes: [], details };
  }
}

export function joinAppends(changes: Change[]): Change[] {
  const joined: Change[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    if (change.op === 'append' && last?.op === 'append' && last.id === change.id) {
      joined[joined.length - 1] = { ...last, text: last.text + change.text };
    } else {
      joined.push(change);
    }
  }
  return joined;
}
