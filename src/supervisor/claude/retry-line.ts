// Reads the line that the terminal interface shows while it repeats a request. No hook or file tells of that.
//   ✻ 529 Overloaded · retrying in 8s · attempt 4/300
//   ✻ Weekly limit reached · retrying in 5h (Dec 30, 2:03pm) · attempt 1/300
import type { FailureCause } from '../../protocol/turn';
import { causeOf } from './failures';

/** It starts in the first column, which text from Claude or a tool never does. In a narrow terminal it wraps. */
const RETRY_LINE =
  /^[✻✽✶✳✢·*] (.{1,300}?)\s·\sretrying\sin\s(\d+)([smh])[^·(]{0,12}(?:\(([^)]{1,40})\)\s)?·\sattempt\s(\d+)\//ims;
const CLOCK_TIME = /^(?:(\w{3}\s\d+),\s(?:\d{4},\s)?)?(\d+)(?::(\d+))?([ap]m)$/;
const UNIT_MS: Partial<Record<string, number>> = { s: 1_000, m: 60_000, h: 3_600_000 };
const DAY_MS = 86_400_000;

export interface RetryLine {
  cause: FailureCause;
  attempt: number;
  nextAt: number;
  resetsAt?: number;
}

/** `timeZone` is that of `claude`, if it differs from the machine's. */
export function retryOnScreen(screen: string, now: number, timeZone?: string): RetryLine | undefined {
  // Earlier lines that start with such a mark, like "✻ Worked for 5s", are no part of it.
  const last = screen.split(/^(?=[✻✽✶✳✢·*] )/m).findLast((part) => RETRY_LINE.test(part));
  const [, error, count, unit = '', clock, attempt] = RETRY_LINE.exec(last ?? '') ?? [];
  if (error === undefined) return undefined;
  const status = Number(/^\d{3}\b/.exec(error)?.[0]);
  const cause = status ? causeOf(undefined, status) : /\blimit\b/i.test(error) ? 'usage_limit' : unnamed(error);
  if (!cause) return undefined;
  const unitMs = UNIT_MS[unit] ?? 0;
  const soonest = now + Number(count) * unitMs;
  const resetsAt =
    cause === 'usage_limit' && !status ? (unit !== 's' && timeOf(clock, now, timeZone)) || soonest : undefined;
  // The line leaves out all but the largest unit.
  return { cause, attempt: Number(attempt), nextAt: soonest + unitMs, resetsAt };
}

/** For its first few attempts, the line does not say what is wrong. */
function unnamed(error: string): FailureCause | undefined {
  return error === 'API error' ? undefined : 'network';
}

function timeOf(clock: string | undefined, now: number, timeZone: string | undefined): number | undefined {
  const [, day, hour, minute = '0', half] = CLOCK_TIME.exec(clock ?? '') ?? [];
  if (!hour) return undefined;
  const wallNow = new Date(`${new Date(now).toLocaleString('en-US', { timeZone })} UTC`);
  const wall = day ? new Date(`${day} ${wallNow.getUTCFullYear()} UTC`) : new Date(wallNow);
  wall.setUTCHours((Number(hour) % 12) + (half === 'pm' ? 12 : 0), Number(minute), 0);
  if (wall < wallNow && day) wall.setUTCFullYear(wall.getUTCFullYear() + 1);
  const aheadMs = wall.getTime() - wallNow.getTime();
  return now - (now % 1_000) + (aheadMs < 0 ? aheadMs + DAY_MS : aheadMs);
}
