// Where a session is in its lifecycle. Only `Session` holds one, and docs/architecture.md has the diagram.
import type { Run } from '../engine/run';
import type { Watcher } from '../kinds/driver';

export interface Attachment {
  run: Run;
  watcher: Watcher;
  /** Settles when the run has no more frames. */
  following: Promise<void>;
}

export type Phase =
  | { is: 'ended' }
  | { is: 'launching' }
  | ({ is: 'live' } & Attachment)
  /** Its keeper is gone, and some of its other processes are still running. */
  | ({ is: 'orphan'; why: string } & Attachment);
