// Keeps on record what each session last had to tell the user, so that it is told once and stays marked until seen.
import type { Attention, SessionView } from '../../protocol/session';
import type { Registry } from '../sessions/registry';
import type { Session } from '../sessions/session';
import type { SessionRecord } from '../store/record';

export function recordNews(registry: Registry): void {
  registry.onChange((session) => {
    const news = newsOf(session);
    if (news && news.at > (session.record.news?.at ?? 0)) void session.update({ news });
  });
}

function newsOf({ phase, record: { outcome, deaths, move, kind, news } }: Session): SessionRecord['news'] {
  if (phase.is === 'live' && phase.run.state === 'current') {
    const { status, finishedAt = 0, statusSince = 0 } = phase.watcher.activity();
    if (status !== 'idle' || finishedAt <= (news?.at ?? 0)) return undefined;
    // The user's own Stop hooks keep a terminal working after Belay's has reported, and they may look away meanwhile.
    return { about: 'finished', at: Math.max(finishedAt, statusSince) };
  }
  if (phase.is !== 'ended' || !outcome || outcome.status === 'exited' || outcome.status === 'asleep') return undefined;
  // A start that fails at once is reported by the client that asked for it, and so is a move.
  if (move?.to === kind) return undefined;
  if (outcome.status === 'error' && deaths <= (outcome.next.is === 'restart' ? 1 : 0)) return undefined;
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
