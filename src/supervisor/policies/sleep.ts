// Frees the processes of Direct Sessions that nobody is using. When unsure, a session stays awake.
import { processTable, withDescendants } from '../../system/processes';
import { DirectWatcher } from '../kinds/direct/watcher';
import { findRunProcesses } from '../engine/run-processes';
import type { Registry } from '../sessions/registry';
import type { Attachment, Session } from '../sessions/session';

const LOOK_EVERY_MS = 5_000;

export function putIdleSessionsToSleep(registry: Registry): void {
  setInterval(() => {
    const afterMs = registry.services.store.settings.sleepAfterMinutes * 60_000;
    for (const session of afterMs > 0 ? registry.all() : []) {
      const agent = idleAgent(session);
      // Asking `claude` whether it may sleep is a frame too, so one that may not is asked once per period.
      if (agent && Date.now() - Math.max(agent.direct.at, session.conversation.watchedAt) >= afterMs) {
        session.inBackground(() => sleepIfSafe(session));
      }
    }
  }, LOOK_EVERY_MS);
}

function idleAgent({ phase, record, conversation }: Session): DirectWatcher | undefined {
  if (phase.is !== 'live' || phase.run.state !== 'current' || !(phase.watcher instanceof DirectWatcher))
    return undefined;
  const { backgroundTasks, sessionGrants } = phase.watcher.direct;
  // What the user allowed "for this session" lives only in the process, and would be asked again.
  const wouldLoseSomething = backgroundTasks.length > 0 || sessionGrants;
  const idle = phase.watcher.activity().status === 'idle' && !record.move && !conversation.watched;
  return idle && !wouldLoseSomething ? phase.watcher : undefined;
}

async function sleepIfSafe(session: Session): Promise<void> {
  const work = (await idleAgent(session)?.initialize())?.work_in_flight;
  if (!work || work.busy || work.background_tasks > 0 || work.session_crons > 0) return;
  if (session.phase.is !== 'live' || (await hasStrays(session.phase)) || !idleAgent(session)) return;
  session.log('Fell asleep.');
  await session.end('sleep');
}

/** Whether a tool has left a process of its own running, such as a server under nohup. */
async function hasStrays({ run }: Attachment): Promise<boolean> {
  const all = await processTable.list();
  const agent = run.findAgent();
  return !agent || (await findRunProcesses(run.id, [agent], all)).length > withDescendants(all, [agent]).length;
}

/** An unnamed session that was never used has nothing worth a row. Any other wakes when it is wanted. */
export function endIfUnused(registry: Registry, session: Session): Promise<void> {
  return session.exclusively(async () => {
    const { phase } = session;
    if (phase.is !== 'live' || !(phase.watcher instanceof DirectWatcher)) return;
    await phase.watcher.catchUp();
    const { record } = session;
    if (record.messageIds.length > 0 || phase.watcher.direct.messageIds.length > 0 || record.move) return;
    if (record.name !== null || record.worktree) return session.end('sleep');
    await session.end('stop');
    await session.forget();
    registry.remove(session);
  });
}
