// What becomes of a turn whose requests fail. `claude` waits inside the turn if it can. If the turn ends all the same,
// Belay waits and then continues it. What waiting cannot cure is left to the user.
import { isWaitCause, type Waiting } from '../../protocol/turn';
import type { Retry } from '../kinds/turn';
import type { Failure } from '../store/record';
import type { Facts } from './facts';
import { MAX_CUT_OFF_HOURS, START_UP_WAIT_MS, wantsRestart } from './restart';

const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
/** Each pause is as long as the failures have lasted, within these bounds. So it doubles. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [5_000, 15 * MINUTE_MS];
const MAX_OUTAGE_MS = 24 * HOUR_MS;
/** The longest of a plan's limits lasts a week. */
const MAX_LIMIT_MS = 8 * 24 * HOUR_MS;
/** Sessions that share a limit or an outage go on this far apart. */
export const CONTINUE_SPACING_MS = 2_000;
/** If a continued turn has not begun by then, it will not. */
const BEGIN_WITHIN_MS = 30_000;
/** A timer of `claude` stands still while the machine sleeps, so it can miss a reset by hours. A request may take 10 minutes. */
const OVERDUE_MS = 15 * MINUTE_MS;
/** The watchdog would repeat a refused sign-in for hours. Renewing a token takes `claude` two attempts. */
const SIGN_IN_ATTEMPTS = 3;
/** As many as `claude` makes without its watchdog. */
const PLAIN_ATTEMPTS = 10;

/** Of the last turn, unless the user has since cleared or left its conversation. */
export function failureOf({ record: { lastTurn, conversationIds } }: Pick<Facts, 'record'>): Failure | undefined {
  return lastTurn?.conversationId === conversationIds.at(-1) ? lastTurn?.failure : undefined;
}

/** Whether a turn is under way, or may be: the session is starting, restarting or moving. */
export function isBusy(facts: Facts): boolean {
  const { ended, activity, record } = facts;
  if (record.move) return true;
  if (ended) return wantsRestart(facts);
  return !activity || activity.turn !== undefined || ['starting', 'working'].includes(activity.status);
}

export function waitOf(facts: Facts, now: number): Waiting | undefined {
  const retry = facts.activity?.turn?.retry;
  if (!retry) return waitBetweenTurns(facts, now);
  return isWaitCause(retry.cause) ? { for: retry.cause, until: retry.resetsAt ?? retry.nextAt } : undefined;
}

/** The wait at whose end Belay continues a turn that has ended. */
export function waitBetweenTurns(facts: Facts, now: number): Waiting | undefined {
  const { record, settings, activity, can } = facts;
  const failure = failureOf(facts);
  if (failure?.state !== 'new' || !isWaitCause(failure.cause) || !settings.waitOutFailures) return undefined;
  const { cause, since, resetsAt = 0, stateAt: failedAt } = failure;
  const status = record.outcome?.status;
  if (isBusy(facts) || status === 'exited' || (status === 'crashed' && !settings.autoResume)) return undefined;
  // A terminal that an earlier release started may have failed long ago, and nothing says who has typed there since.
  if (!can.takeMessages && record.runs.at(-1)?.watchdog === undefined) return undefined;
  // Whoever types in the terminal has taken over, and would lose their draft.
  if ((activity?.typedAt ?? 0) > failedAt || failedAt - since >= longestWait(failure)) return undefined;
  const pauseMs = Math.min(Math.max(failedAt - since, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
  const until = resetsAt >= failedAt ? resetsAt : failedAt + pauseMs;
  return now - until > MAX_CUT_OFF_HOURS * HOUR_MS ? undefined : { for: cause, until };
}

/** Whether it has no process, and Belay will start one without being asked. */
export function startsByItself(facts: Facts, now: number): boolean {
  return wantsRestart(facts) || (facts.ended && waitBetweenTurns(facts, now) !== undefined);
}

/** Whether Belay would start it, but has no environment for its account until a client with one connects. */
export function awaitsEnvironment(facts: Facts, now: number): boolean {
  return startsByItself(facts, now) && !facts.environment;
}

/** Undefined for no wait, and while there is no environment to continue with. */
export function continueTime(facts: Facts, supervisorStartedAt: number, now: number): number | undefined {
  const until = facts.environment && waitBetweenTurns(facts, now)?.until;
  return until && facts.ended ? Math.max(until, Math.min(supervisorStartedAt, now) + START_UP_WAIT_MS) : until;
}

/** When a failure is left to the user. Undefined while the work goes on, or will. */
export function leaveToUserTime(facts: Facts, now: number): number | undefined {
  const failure = failureOf(facts);
  if (!failure || isBusy(facts) || waitBetweenTurns(facts, now)) return undefined;
  if (failure.state === 'continued') return facts.ended ? 0 : failure.stateAt + BEGIN_WITHIN_MS;
  return failure.state === 'new' ? 0 : undefined;
}

/** When Belay ends a turn in which `claude` keeps retrying. Its failure is then dealt with like any other. */
export function giveUpTime({ activity, record, settings }: Facts): number | undefined {
  const retry = activity?.turn?.retry;
  if (!retry) return undefined;
  if (!isWaitCause(retry.cause)) return retry.attempt - retry.firstAttempt >= SIGN_IN_ATTEMPTS ? 0 : undefined;
  const waitsUnwanted = !settings.waitOutFailures && record.runs.at(-1)?.watchdog;
  if (waitsUnwanted && (retry.resetsAt || retry.attempt > PLAIN_ATTEMPTS)) return 0;
  return Math.min(retry.since + longestWait(retry), retry.nextAt + OVERDUE_MS);
}

/** The reset at which `claude` will repeat its request, in the same millisecond as any other that waits for it. */
export function sharedReset({ activity, can }: Facts, now: number): number | undefined {
  const resetsAt = activity?.turn?.retry?.resetsAt;
  // A pause could drop a bridge's connection.
  return resetsAt && resetsAt > now && !can.useRemoteControl ? resetsAt : undefined;
}

function longestWait({ resetsAt }: Failure | Retry): number {
  return resetsAt ? MAX_LIMIT_MS : MAX_OUTAGE_MS;
}
