import { basename } from 'node:path';
import { isBridge } from '../../common/kinds';
import type { SessionView } from '../../protocol/session';
import type { Attachment, Session } from './session';

/** What others know of a session, and the session itself does not. */
export interface Surroundings {
  restartAt: number | null;
  /** It would restart by itself, if there were an environment for it. */
  awaitsEnvironment: boolean;
}

const AWAITS_ENVIRONMENT =
  'It restarts when a window or the belay command connects with the account that it ran under. Resume uses yours now.';

export function viewOf(session: Session, surroundings: Surroundings): SessionView {
  const { record, phase } = session;
  const view: SessionView = {
    id: record.id,
    kind: record.kind,
    name: record.name ?? (isBridge(record.kind) ? basename(record.folder) : 'New session'),
    folder: record.folder,
    cwd: record.cwd,
    createdAt: record.createdAt,
    status: 'starting',
    live: phase.is !== 'ended',
    runId: record.runs.at(-1)?.id ?? null,
    pid: null,
    keeperPid: null,
    conversationId: record.conversationIds.at(-1) ?? null,
    link: null,
    exitCode: null,
    error: null,
    errorCode: null,
    prompts: [],
    permissionMode: record.permissionMode,
    costUsd: record.costUsd,
    wakesOnMessage: false,
    restartAt: null,
    heldBack: false,
    conversations: [],
    backgroundTasks: [],
    attention: null,
    movingTo: record.move?.to ?? null,
    moveError: record.moveError ?? null,
  };
  switch (phase.is) {
    case 'launching':
      return view;
    case 'live':
      return liveView(view, phase);
    case 'orphan':
      return { ...liveView(view, phase), status: 'orphan', keeperPid: null, prompts: [], error: phase.why };
    case 'ended':
      return { ...view, ...endedView(session, surroundings) };
  }
}

function liveView(view: SessionView, { run, watcher }: Attachment): SessionView {
  const withProcesses = { ...view, pid: run.findAgent()?.pid ?? null, keeperPid: run.keeper?.pid ?? null };
  // What is known before the last frame has been read may be long out of date.
  if (run.state === 'connecting') return withProcesses;
  const activity = watcher.activity();
  const unsaved = run.unsaved && `This session's output is not being saved (${run.unsaved}). Free some disk space.`;
  return {
    ...withProcesses,
    status: run.state === 'silent' ? 'error' : activity.status,
    error: run.state === 'silent' ? run.silence() : (unsaved ?? activity.problem?.error ?? null),
    errorCode: unsaved ? 'disk-full' : (activity.problem?.errorCode ?? null),
    prompts: run.state === 'over' ? [] : activity.prompts,
    link: activity.link ?? null,
    permissionMode: activity.permissionMode ?? view.permissionMode,
    costUsd: activity.costUsd ?? view.costUsd,
    conversations: activity.conversations ?? [],
    backgroundTasks: activity.backgroundTasks ?? [],
  };
}

function endedView({ record }: Session, { restartAt, awaitsEnvironment }: Surroundings): Partial<SessionView> {
  if (!record.outcome) return { status: 'exited' };
  const { status, exitCode, error, errorCode, next } = record.outcome;
  return {
    status,
    exitCode,
    error: [error, awaitsEnvironment && AWAITS_ENVIRONMENT].filter(Boolean).join(' ') || null,
    errorCode: errorCode ?? null,
    wakesOnMessage: wakesOnMessage(record),
    restartAt,
    heldBack: next.is === 'held' || awaitsEnvironment,
  };
}

export function wakesOnMessage({ kind, outcome }: Session['record']): boolean {
  return kind === 'direct' && outcome !== null && outcome.next.is !== 'nothing';
}
