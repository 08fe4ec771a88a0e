import { basename } from 'node:path';
import type { Disposable } from '../../../common/emitter';
import { afterAwake } from '../../../system/timing';
import { MIB } from '../../../protocol/limits';
import { foldLogLine, INITIAL_BRIDGE, linkOf, type BridgeState } from '../../claude/bridge-output';
import { Checkpoint } from '../../engine/journal';
import type { Run } from '../../engine/run';
import type { Session } from '../../sessions/session';
import type { RunRecord } from '../../store/record';
import { watchFolder } from '../../watch-folder';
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
  private readonly checkpoint: Checkpoint<Progress>;
  private readonly watching: Disposable;
  private readonly cancelDeadline: () => void;

  constructor(
    private readonly session: Session,
    private readonly run: Run,
    record: RunRecord,
    private readonly onChange: () => void,
  ) {
    const { home } = session.services;
    this.log = new LogFile(home, session.id, record);
    this.checkpoint = new Checkpoint(run.folder, CHECKPOINT_VERSION);
    this.progress = this.checkpoint.read() ?? { state: INITIAL_BRIDGE, seq: 0 };
    this.watching = watchFolder(
      home.logs,
      (name) => name === basename(this.log.path),
      () => this.refresh(),
    );
    this.cancelDeadline = afterAwake(READY_WITHIN_MS, () => {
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
    if (linkOf(next.state)) Object.assign(next, { readyAt: next.readyAt ?? Date.now(), late: false });
    this.progress = next;
    if (essence(before) !== essence(next)) this.save();
  }

  save(): void {
    this.checkpoint.write(this.progress);
  }

  /** Ends a bridge that lives on and no longer works. Its verdict then says whether it comes back. */
  abort(): void {
    if (this.aborted) return;
    this.aborted = true;
    const { session, run } = this;
    session.inBackground(async () => {
      if ('run' in session.phase && session.phase.run === run) await session.end(undefined);
    });
  }

  readLog(): void {
    for (let current = false; !current;) {
      const chunk = this.log.read(this.progress.position);
      this.update({ state: chunk.text.split('\n').reduce(foldLogLine, this.state), position: chunk.position });
      current = chunk.current;
    }
    this.log.rotateIfOver(this.session.services.store.settings.logMaxMegabytes * MIB);
  }

  dispose(): void {
    this.watching.dispose();
    this.cancelDeadline();
  }
}

/** All but what changes with every line, and can be had again by reading on from an older position. */
function essence({ state, position, readyAt, late }: Progress): string {
  return JSON.stringify([{ ...state, output: [], log: [] }, position?.inode, readyAt, late]);
}
