import { messageOf } from '../protocol/errors';
import type { Finding } from '../protocol/machine';

/** Belay's errors give the cause in their first sentence, and the next step after it. */
export function findingOf(check: string, verdict: Finding['verdict'], error: unknown): Finding {
  const [found = '', ...fix] = messageOf(error).split(/(?<=\.) (?=[A-Z])/);
  return { check, verdict, found, fix: fix.join(' ') || undefined };
}
