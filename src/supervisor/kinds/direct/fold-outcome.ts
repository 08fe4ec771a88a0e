// The part of the fold that follows failing requests, and says how each turn ended.
import type {
  SDKAPIRetryMessage,
  SDKRateLimitInfo,
  SDKResultMessage,
  SDKToolProgressMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { endOf, oneLine } from '../../../common/text';
import { MAX_TURN_TEXT_LENGTH } from '../../../protocol/limits';
import type { FailureCause } from '../../../protocol/turn';
import { causeOf } from '../../claude/failures';
import { failingSince, nextRetry, type EndedTurn } from '../turn';
import type { DirectState } from './state';

/** The reasons that `claude` gives for a turn that ended well. Old versions give none. */
const ENDED_WELL = [undefined, 'completed', 'stop_hook_prevented', 'background_requested', 'conversation_ended'];
const END_MISSING = "The end of this turn is missing from Belay's journal, so it may not have finished.";

/** `unifiedWindows` is not in the SDK's types. */
type LimitInfo = SDKRateLimitInfo & { unifiedWindows?: Record<string, Partial<SDKRateLimitInfo>> };

type RetryMessage = Pick<SDKAPIRetryMessage, 'attempt' | 'error_status' | 'retry_delay_ms'> &
  Partial<SDKAPIRetryMessage>;

export function foldRetry(state: DirectState, message: RetryMessage): DirectState {
  if (!state.turn) return state;
  const { attempt, error, error_status: status, retry_delay_ms: delayMs, usage_limit: limit } = message;
  const retry = nextRetry(state.turn.retry, {
    cause: status === null ? 'network' : causeOf(error, status),
    attempt,
    at: state.at,
    nextAt: state.at + delayMs,
    resetsAt: limit ? limit.resets_at * 1000 : (status === 429 && state.limitResetsAt) || undefined,
  });
  return { ...state, turn: { ...state.turn, retry } };
}

/** A subagent that its turn waits for reports its retries as progress. */
export function foldSubagentRetry(state: DirectState, { subagent_retry: retry }: SDKToolProgressMessage): DirectState {
  return retry ? foldRetry(state, retry) : state;
}

export function foldLimits(state: DirectState, info: LimitInfo): DirectState {
  const windows = { ...(info.rateLimitType && { [info.rateLimitType]: info }), ...info.unifiedWindows };
  const told = Object.entries(windows).flatMap(([name, { utilization: used, resetsAt }]) =>
    typeof used === 'number' && typeof resetsAt === 'number' ? { name, used, resetsAt: resetsAt * 1000 } : [],
  );
  const others = state.planLimits.filter((known) => !told.some(({ name }) => name === known.name));
  const limitResetsAt = info.status === 'rejected' && info.resetsAt ? info.resetsAt * 1000 : null;
  return { ...state, planLimits: [...told, ...others], limitResetsAt };
}

export function foldResult(before: DirectState, result: SDKResultMessage): DirectState {
  const total = result.total_cost_usd || 0;
  const costUsd = Math.max(0, total - (before.cost.total ?? 0));
  const cost = { ...before.cost, total, spent: before.cost.spent + costUsd };
  const state = { ...before, cost, finishedTurns: before.finishedTurns + 1 };
  const ended = endedBy(state, result);
  const local = ended.outcome === 'done' && result.num_turns === 0;
  // A resumed `claude` gives a result for the tasks that ended with the one before it.
  if (local && (result.origin?.kind === 'task-notification' || state.lastTurn?.failure)) return state;
  return { ...state, lastTurn: { ...ended, costUsd, local } };
}

/** For a turn that is over without a result: it was called off before it began, or the journal has a gap. */
export function foldMissingResult(state: DirectState): DirectState {
  const { turn, gap } = state;
  if (turn?.interrupted) return { ...state, lastTurn: ending(state, 'interrupted', turn.words) };
  return turn && gap && turn.seq < gap.seq ? { ...state, lastTurn: failing(state, 'other', END_MISSING) } : state;
}

function endedBy(state: DirectState, result: SDKResultMessage): EndedTurn {
  const { turn } = state;
  const reason = result.terminal_reason;
  if (turn?.blocked && !turn.progressed) return failing(state, 'blocked', turn.blocked);
  if (result.subtype === 'success' && !result.is_error && ENDED_WELL.includes(reason))
    return ending(state, 'done', result.result || turn?.words);
  if (turn?.interrupted || reason?.startsWith('aborted')) return ending(state, 'interrupted', turn?.words);
  if (result.subtype === 'success') {
    if (result.is_error) return failing(state, causeOf(turn?.error, result.api_error_status), result.result);
    return failing(state, 'other', `Claude Code ended the turn early (${reason?.replaceAll('_', ' ') ?? ''}).`);
  }
  const limit = result.subtype === 'error_max_turns' ? 'max_turns' : 'max_budget';
  const reachedLimit = result.subtype === 'error_max_turns' || result.subtype === 'error_max_budget_usd';
  return failing(state, reachedLimit ? limit : 'other', result.errors.join('\n') || result.subtype);
}

function ending({ turn, seq, at }: DirectState, outcome: EndedTurn['outcome'], text = ''): EndedTurn {
  const { startedAt = at, progressed = false } = turn ?? {};
  return { order: turn?.seq ?? seq, startedAt, progressed, outcome, at, text: endOf(text, MAX_TURN_TEXT_LENGTH) };
}

function failing(state: DirectState, cause: FailureCause, error: string): EndedTurn {
  const resetsAt = (cause === 'usage_limit' && state.limitResetsAt) || undefined;
  const failure = { cause, since: failingSince(state.turn?.retry, { at: state.at, resetsAt }), resetsAt };
  return { ...ending(state, 'failed', oneLine(error, MAX_TURN_TEXT_LENGTH)), failure };
}
