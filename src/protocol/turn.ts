// What clients see of a session's turns.

/** What passes by itself, so Belay waits it out. */
export const WAIT_CAUSES = ['usage_limit', 'overloaded', 'network'] as const;
export type WaitCause = (typeof WAIT_CAUSES)[number];

export const FAILURE_CAUSES = [
  ...WAIT_CAUSES,
  ...(['signed_out', 'billing', 'refused', 'blocked', 'max_turns', 'max_budget', 'cut_off', 'other'] as const),
] as const;
export type FailureCause = (typeof FAILURE_CAUSES)[number];

export const TURN_OUTCOMES = ['done', 'failed', 'interrupted'] as const;

export function isWaitCause(cause: string): cause is WaitCause {
  return WAIT_CAUSES.some((known) => known === cause);
}

export interface LastTurn {
  outcome: (typeof TURN_OUTCOMES)[number];
  at: number;
  /** The end of the reply, or the error. */
  text: string;
}

export interface Waiting {
  for: WaitCause;
  /** The time of the reset, or of the next try. */
  until: number;
}

/** The turn under way or, between turns, the last one. Waits and restarts count as part of it. */
export interface TurnFacts {
  startedAt: number;
  /** Known once it has ended, and only for a Direct Session. */
  costUsd: number | null;
  /** Of the usage limit that has ended it. */
  resetsAt: number | null;
  /** While it is under way: the tool that is running, or else Claude's last words. */
  doing: string | null;
  /** While it is under way: when it last had output, rounded up to the minute. */
  outputAt: number | null;
}

/** One of the limits of a subscriber's plan. */
export interface PlanLimit {
  /** As Claude Code names it, such as `five_hour`. */
  name: string;
  /** From 0 to 1. */
  used: number;
  resetsAt: number;
}
