// What a watcher tells of its run's turns.
import type { FailureCause, LastTurn } from '../../protocol/turn';

/** `claude` is repeating a request to the model, inside its turn. */
export interface Retry {
  cause: FailureCause;
  attempt: number;
  /** When the first attempt failed. */
  since: number;
  nextAt: number;
  resetsAt?: number;
}

interface Turn {
  /** Rises with each turn of a run. */
  order: number;
  startedAt: number;
  /** Whether the model has replied at all. */
  progressed: boolean;
}

export interface OpenTurn extends Turn {
  outputAt: number;
  doing?: string;
  retry?: Retry;
  /** It has been asked to end. */
  interrupted?: boolean;
}

export interface EndedTurn extends Turn, LastTurn {
  costUsd?: number;
  failure?: { cause: FailureCause; since: number; resetsAt?: number };
  /** It was a slash command that `claude` ran by itself. */
  local?: boolean;
}
