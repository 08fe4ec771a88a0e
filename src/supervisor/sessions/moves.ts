// Hands a conversation from one kind of session to another. The move is on record, so it needs no client to finish.
import { hasTerminal } from '../../common/kinds';
import { KIND_LABELS } from '../../common/labels';
import { BelayError, messageOf } from '../../protocol/errors';
import type { MoveTarget } from '../../protocol/moves';
import { knownMode, type PermissionMode } from '../../protocol/session';
import type { Environment } from '../../protocol/supervisor';
import { askSignIn, foreseeRefusals } from '../claude/ask';
import { checkTrust, recordConsent } from '../claude/consent';
import { scrub } from '../claude/environment';
import { locateClaude } from '../claude/locate';
import { checkLaunch } from './launch';
import type { Registry } from './registry';
import type { Session } from './session';
import { wakesOnMessage } from './view';
import type { SessionRecord } from '../store/record';
import { checkPtySupport } from '../kinds/terminal/support';

/** A terminal that has reported nothing for this long has not failed: it is asking its user something. */
const QUIET_START_MS = 5_000;

const HOLDS_WORK = 'The session has unfinished work, which a move would lose. Resume or stop it first.';

/** The environment of the client that asked for each move. Another supervisor has only the session's own. */
const askedWith = new WeakMap<Session, Environment>();

export interface MoveRequest {
  to: MoveTarget;
  interrupt?: boolean;
  trust?: boolean;
}

export async function requestMove(
  session: Session,
  { to, interrupt, trust }: MoveRequest,
  environment: Environment,
): Promise<void> {
  await session.known();
  await session.exclusively(async () => {
    const { record, services } = session;
    if (record.kind === 'server') {
      throw new BelayError(
        'A Server Mode bridge has many conversations. Stop it, then run "belay new --resume" with the id of one.',
      );
    }
    if (record.kind === to && !record.move) throw new BelayError(`Session ${record.id} is of kind ${to} already.`);
    if (record.move && record.kind === record.move.to)
      throw new BelayError(`Session ${record.id} is moving right now. Try again in a moment.`);
    if (holdsWork(record)) throw new BelayError(HOLDS_WORK);
    if (hasTerminal(to)) await checkPtySupport();
    // Before trust, so that nobody is asked to agree to what cannot work.
    if (to === 'interactive') await checkRemoteControl(session, environment);
    if (trust) await recordConsent(environment, record.cwd, to === 'interactive');
    await checkLaunch(services, { ...record, kind: to }, environment);
    if (to === 'terminal' && record.kind !== to) checkTrust(environment, record.cwd);
    askedWith.set(session, environment);
    await session.update({ move: record.kind === to ? undefined : { from: record.kind, to }, moveError: undefined });
  });
  if (interrupt && session.phase.is === 'live' && session.record.kind !== to) await session.phase.watcher.interrupt();
}

async function checkRemoteControl({ record, services }: Session, environment: Environment): Promise<void> {
  const program = await locateClaude(scrub(environment), services.store.settings.claudePath, record.claudePath);
  const [refusal] = foreseeRefusals(program, await askSignIn(program));
  if (refusal) throw new BelayError(`${refusal.error} The session stays where it is.`, refusal.errorCode);
}

export function cancelMove(session: Session): Promise<void> {
  return session.exclusively(async () => {
    if (session.record.move?.from === session.record.kind) await session.update({ move: undefined });
  });
}

export function carryOutMoves(registry: Registry): void {
  const queued = new WeakSet<Session>();
  registry.onChange((session) => {
    if (nextStep(session) === undefined || queued.has(session)) return;
    queued.add(session);
    session.inBackground(async () => {
      try {
        await advance(session);
      } finally {
        queued.delete(session);
        session.notify();
      }
    });
  });
  // Time passing is no change that a session would report.
  setInterval(() => {
    for (const session of registry.all()) if (session.record.move) session.notify();
  }, QUIET_START_MS);
}

type Step = { is: 'leave' } | { is: 'stay' } | { is: 'arrived' } | { is: 'return'; why: string };

function nextStep(session: Session): Step | undefined {
  const {
    phase,
    record: { move, kind, outcome, runs },
  } = session;
  if (!move) return undefined;
  const activity = phase.is === 'live' && phase.run.state === 'current' ? phase.watcher.activity() : undefined;
  if (!activity && (phase.is !== 'ended' || !environmentOf(session))) return undefined;
  if (kind === move.from) {
    if (holdsWork(session.record)) return { is: 'stay' };
    // A turn that a crash cut off is continued first.
    const between = activity ? ['idle', 'running', 'error'].includes(activity.status) : outcome?.next.is !== 'restart';
    return between ? { is: 'leave' } : undefined;
  }
  if (!activity) return outcome?.error ? { is: 'return', why: outcome.error } : { is: 'arrived' };
  if (kind === 'interactive' && activity.problem) return { is: 'return', why: activity.problem.error };
  const mayYetFail = activity.status === 'running' && Date.now() - (runs.at(-1)?.startedAt ?? 0) < QUIET_START_MS;
  return activity.status === 'starting' || mayYetFail ? undefined : { is: 'arrived' };
}

/** Only a Direct Session's next run takes up the messages that its last one left. */
function holdsWork(record: SessionRecord): boolean {
  return wakesOnMessage(record) && record.outcome?.next.is === 'held';
}

function environmentOf(session: Session): Environment | undefined {
  return askedWith.get(session) ?? session.environment;
}

async function advance(session: Session): Promise<void> {
  // A message that was acknowledged a moment ago may not show yet.
  if (session.phase.is === 'live') await session.phase.watcher.catchUp?.().catch(() => undefined);
  const step = nextStep(session);
  const { move } = session.record;
  if (!step || !move) return;
  if (step.is === 'stay') return session.update({ move: undefined, moveError: HOLDS_WORK });
  if (step.is === 'arrived') {
    session.log(`Moved from ${KIND_LABELS[move.from]} to ${KIND_LABELS[move.to]}.`);
    return session.update({ move: undefined });
  }
  let why = step.is === 'return' ? step.why : '';
  try {
    if (step.is === 'leave') return await relaunch(session, { kind: move.to });
  } catch (error) {
    why = messageOf(error);
    // It never left.
    if (session.phase.is !== 'ended' && session.record.kind === move.from)
      return session.update({ move: undefined, moveError: why });
  }
  const moveError = `The move to ${KIND_LABELS[move.to]} failed, so the session is back where it was. ${why}`;
  session.log(moveError, 'error');
  await relaunch(session, { kind: move.from, move: undefined, moveError }).catch((error: unknown) =>
    session.update({ move: undefined, moveError: `${why} It could not go back either. ${messageOf(error)}` }),
  );
}

async function relaunch(session: Session, changes: Partial<SessionRecord>): Promise<void> {
  await session.end('move');
  const environment = environmentOf(session);
  if (!environment) throw new BelayError('Its environment was lost. Resume it, then try again.');
  await session.launch(environment, { ...changes, permissionMode: modeToKeep(session.record), deaths: 0 });
}

/** Left to its default, `claude` asks first on pipes and not in a terminal. Bypassing stays with the user's settings. */
function modeToKeep({ permissionMode, lastMode }: SessionRecord): PermissionMode | null {
  return permissionMode ?? (lastMode === 'bypassPermissions' ? null : knownMode(lastMode)) ?? null;
}
