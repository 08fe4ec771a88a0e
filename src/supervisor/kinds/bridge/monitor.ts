import { basename } from 'node:path';
import type { Disposable } from '../../../common/emitter';
import { MIB } from '../../../protocol/limits';
import { foldLogLine, INITIAL_BRIDGE, linkOf, type BridgeState } from '../../claude/bridge-output';
import { readCheckpoint, writeCheckpoint } from '../../engine/journal';
import { watchFolder } from '../../watch-folder';
import type { RunHost } from '../driver';
import { LogFile, type LogPosition } from './log-file';

export const READY_WITHIN_MS = 60_000;
const CHECKPOINT_VERSION = 1;

export interface Progress {
  state: BridgeState;
  position?: LogPosition;
  /** The last frame that went into the state. */
  seq: number;
  readyAt?: number;
  /** It was not ready in time. */
  late?: boolean;
}

/**
 * Follows one bridge's log and rotates it. What it has learned is checkpointed beside the run, since the lines that
 * gave the link are the first to be rotated away.
 */
export class BridgeMonitor implements Disposable {
  readonly log: LogFile;
  progress: Progress;
  /** Whether Belay is ending it for not working. */
  aborted = false;
  private readonly watching: Disposable;
  private readonly cancelDeadline: () => void;

  constructor(
    private readonly host: RunHost,
    private readonly onChange: () => void,
  ) {
    const { home, clock, run, runRecord } = host;
    this.log = new LogFile(home, host.record().id, runRecord);
    const { version, state } = readCheckpoint(run.folder);
    this.progress = version === CHECKPOINT_VERSION ? (state as Progress) : { state: INITIAL_BRIDGE, seq: 0 };
    this.watching = watchFolder(
      home.logs,
      (name) => name === basename(this.log.path),
      () => this.refresh(),
    );
    this.cancelDeadline = clock.after(READY_WITHIN_MS, () => {
      this.readLog();
      if (this.progress.readyAt === undefined) this.update({ late: true });
      onChange();
    });
  }

  get state(): BridgeState {
    return this.progress.state;
  }

  refresh(): void {
    this.readLog();
    this.onChange();
  }

  update(changes: Partial<Progress>): void {
    const before = this.progress;
    const next = { ...before, ...changes };
    if (linkOf(next.state)) Object.assign(next, { readyAt: next.readyAt ?? this.host.clock.now(), late: false });
    this.progress = next;
    if (persistedFields(before) !== persistedFields(next)) this.save();
  }

  save(): void {
    writeCheckpoint(this.host.run.folder, CHECKPOINT_VERSION, this.progress);
  }

  abort(): void {
    if (!this.aborted) this.host.abort();
    this.aborted = true;
  }

  readLog(): void {
    for (let current = false; !current;) {
      const chunk = this.log.read(this.progress.position);
      this.update({ state: chunk.text.split('\n').reduce(foldLogLine, this.state), position: chunk.position });
      current = chunk.current;
    }
    this.log.rotateIfOver(this.host.settings().logMaxMegabytes * MIB);
  }

  dispose(): void {
    this.watching.dispose();
    this.cancelDeadline();
  }
}

/** A change in these is worth a checkpoint. The rest changes with every line, and can be read from the log again. */
function persistedFields({ state, position, readyAt, late }: Progress): string {
  return JSON.stringify([{ ...state, output: [], log: [] }, position?.inode, readyAt, late]);
}
