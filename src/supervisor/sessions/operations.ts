// What a user can do to a session of any kind.
import { isWithin } from '../../system/paths';
import { BelayError } from '../../protocol/errors';
import type { Answer } from '../../protocol/sessions';
import type { Environment } from '../../protocol/supervisor';
import { removeWorktree } from '../work/worktrees';
import type { SessionRecord } from '../store/record';
import { checkLaunch, checkMode } from './launch';
import type { Registry } from './registry';
import type { Attachment, Session } from './session';

export function stop(session: Session, force = false): Promise<void> {
  return session.exclusively(() => halt(session, force));
}

/** Does nothing to a session that is running. */
export async function resume(
  session: Session,
  environment: Environment,
  changes?: Partial<SessionRecord>,
): Promise<void> {
  await session.known();
  await session.exclusively(async () => {
    if (session.phase.is === 'live') return;
    if (session.phase.is === 'orphan') await checkLaunch(session.services, session.record, environment);
    await session.end(undefined);
    await session.launch(environment, { ...changes, deaths: 0 });
  });
}

export function restart(session: Session, environment: Environment): Promise<void> {
  return session.exclusively(async () => {
    await checkLaunch(session.services, session.record, environment);
    await halt(session, false);
    await session.launch(environment, { deaths: 0 });
  });
}

/** Returns what it has kept of the session's worktree, if anything. */
export function forget(registry: Registry, session: Session, environment: Environment): Promise<string | undefined> {
  return session.exclusively(async () => {
    await session.end('stop');
    await session.forget();
    registry.remove(session);
    const path = session.record.worktree?.path;
    const user = path && registry.all().find(({ record }) => isWithin(path, record.cwd));
    return user
      ? `Its worktree ${path} was kept, as session ${user.id} works in it.`
      : removeWorktree(session.record, environment);
  });
}

export async function answer(session: Session, promptId: string, given: Answer): Promise<void> {
  await session.known();
  const { phase, record, services } = session;
  const prompt = phase.is === 'live' && phase.watcher.activity().prompts.find(({ id }) => id === promptId);
  for (const update of (given.behavior === 'allow' && given.updatedPermissions) || []) {
    if (update.type === 'setMode') checkMode(services.store.settings, update.mode, record.bypassConfirmed);
  }
  if (!prompt || !(await phase.watcher.answer(prompt, given))) {
    throw new BelayError('That prompt is no longer open: it has been answered or withdrawn.', 'already-answered');
  }
}

export async function running(session: Session): Promise<Attachment> {
  await session.known();
  // A launch or a stop may be under way.
  if (session.phase.is === 'launching') await session.exclusively(() => Promise.resolve());
  if (session.phase.is !== 'live') throw notRunning(session);
  return session.phase;
}

export function notRunning({ record }: Session): BelayError {
  const next =
    record.outcome?.next.is === 'restart' ? 'It is about to restart; Stop calls that off.' : 'Resume it first.';
  return new BelayError(`The session is not running. ${next}`);
}

/** Stopping a session that has ended calls off whatever would have started it again. */
async function halt(session: Session, force: boolean): Promise<void> {
  if (session.record.move) void session.update({ move: undefined });
  if (session.phase.is !== 'ended') {
    session.log(force ? 'Killed by the user.' : 'Stopped by the user.');
    return session.end('stop', force);
  }
  const { outcome } = session.record;
  if (!outcome || outcome.next.is === 'nothing') return;
  const { home, drivers } = session.services;
  const notice = await drivers[session.record.kind].abandon?.(home, session.record);
  session.log('Stopped by the user.');
  if (notice) session.log(notice, 'warning');
  const marked = session.markLastRun('stop');
  await session.update({
    outcome: { status: 'exited', at: outcome.at, exitCode: outcome.exitCode, next: { is: 'nothing' } },
  });
  await marked;
  session.conversation.reset();
}
