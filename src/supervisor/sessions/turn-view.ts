// What clients see of a session's turns.
import { maskSecrets } from '../../common/redact';
import type { SessionView } from '../../protocol/session';
import type { Facts } from '../policies/facts';
import { failureOf, isBusy, waitOf } from '../policies/waiting';

/** Output comes many times a second, and each change of a view goes to every window. */
const OUTPUT_STEP_MS = 60_000;

export function withTurns(view: SessionView, facts: Facts, now: number): SessionView {
  const { record, activity, settings } = facts;
  const mask = settings.maskSecrets ? maskSecrets : (text: string) => text;
  const last = record.lastTurn;
  const open = activity?.turn;
  const failure = failureOf(facts);
  const waiting = waitOf(facts, now) ?? null;
  const goesOn =
    failure?.state === 'continued'
      ? !facts.ended || isBusy(facts)
      : failure?.state === 'new' && (waiting !== null || isBusy(facts));
  const shown = goesOn && last?.cutOff ? last.cutOff.before : last;
  const carriedOver = goesOn && (failure?.state === 'continued' || last?.cutOff);
  const startedAt = (carriedOver ? last : (open ?? last))?.startedAt;
  const betweenTurns = waiting ? !open : failure?.state === 'continued' && ['idle', 'running'].includes(view.status);
  return {
    ...view,
    ...(betweenTurns && { status: 'working' }),
    ...(waiting && !view.live && { error: null, exitCode: null, heldBack: false }),
    lastTurn: shown ? { outcome: shown.outcome, at: shown.at, text: mask(shown.text) } : null,
    turn:
      startedAt === undefined
        ? null
        : {
            startedAt,
            costUsd: (!open && last?.costUsd) || null,
            resetsAt: failure?.resetsAt ?? null,
            doing: open?.doing ? mask(open.doing) : null,
            outputAt: open ? Math.ceil(open.outputAt / OUTPUT_STEP_MS) * OUTPUT_STEP_MS : null,
          },
    waiting,
    failure: failure && failure.state !== 'dismissed' && !goesOn && !isBusy(facts) ? failure.cause : null,
    planLimits: [...(activity?.planLimits?.length ? activity.planLimits : (record.planLimits ?? []))],
  };
}
