// What a session has to tell the user. It is kept on record, so that it is told once and stays marked until seen.
import type { Attention, SessionView } from '../../protocol/session';
import type { SessionRecord } from '../store/record';
import type { Facts } from './facts';
import { hasSwitchedKind } from './move';

/** Undefined unless something has happened since the news on record. */
export function newsOf({ record, ended, activity }: Facts): SessionRecord['news'] {
  const { outcome, deaths, news } = record;
  const knownUpTo = news?.at ?? 0;
  if (activity) {
    const { status, finishedAt = 0, statusSince = 0 } = activity;
    if (status !== 'idle' || finishedAt <= knownUpTo) return undefined;
    // The user's own Stop hooks keep a terminal working after Belay's has reported, and they may look away meanwhile.
    return { about: 'finished', at: Math.max(finishedAt, statusSince) };
  }
  if (!ended || !outcome || outcome.at <= knownUpTo) return undefined;
  if (outcome.status === 'exited' || outcome.status === 'asleep') return undefined;
  // A start or a move that fails at once is reported by the client that asked for it.
  if (hasSwitchedKind(record) || (outcome.status === 'error' && deaths <= (outcome.next.is === 'restart' ? 1 : 0)))
    return undefined;
  // Of a bridge that keeps failing and coming back, only the first failure is news.
  return outcome.next.is === 'restart' && deaths > 1 ? undefined : { about: 'crashed', at: outcome.at };
}

export function attentionOf(
  { news, toldAt = 0, seenAt = 0 }: SessionRecord,
  { prompts, status }: SessionView,
): Attention | null {
  const askedAt = Math.max(0, ...prompts.map((prompt) => prompt.askedAt));
  // Prompts that come while an earlier one is open add nothing to "needs you".
  if (prompts.length > 0)
    return { about: 'needs_input', at: askedAt, told: prompts.some((prompt) => prompt.askedAt <= toldAt) };
  if (!news || news.at <= seenAt || (news.about === 'finished' && status === 'working')) return null;
  return { ...news, told: news.at <= toldAt };
}
