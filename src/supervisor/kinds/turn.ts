// What a watcher tells of its run's turns.
import type { FailureCause, LastTurn } from '../../protocol/turn';

/** Far longer than any pause between tries. */
const BREAK_MS = 3_600_000;

/** `claude` is repeating a request to the model, inside its turn. */
export interface Retry {
  cause: FailureCause;
  /** As `claude` counts them, across causes: the newest, and the first that failed for this cause. */
  attempt: number;
  firstAttempt: number;
  /** When the newest attempt failed, and since when attempts have. */
  at: number;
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

export function nextRetry(before: Retry | undefined, seen: Omit<Retry, 'firstAttempt' | 'since'>): Retry {
  const first = !before ? 1 : before.cause === seen.cause ? before.firstAttempt : seen.attempt;
  return { ...seen, firstAttempt: Math.min(first, seen.attempt), since: failingSince(before, seen) };
}

/** An outage begins anew after a break, in which the machine slept or a limit was waited out. */
export function failingSince(
  before: { since: number; at: number } | undefined,
  { at, resetsAt }: { at: number; resetsAt?: number },
): number {
  return before && (resetsAt || at - before.at < BREAK_MS) ? before.since : at;
}
