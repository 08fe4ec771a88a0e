import { basename } from 'node:path';
import type { SessionView } from '../../protocol/session';
import type { Abilities } from '../kinds/driver';
import { wakesOnMessage } from '../policies/sleep';
import type { SessionRecord } from '../store/record';
import { startingMode } from './permission-mode';
import type { Attachment, Phase } from './phase';

export function viewOf(record: SessionRecord, can: Abilities, phase: Phase): SessionView {
  const view: SessionView = {
    id: record.id,
    kind: record.kind,
    name: record.name ?? (can.useRemoteControl ? basename(record.folder) : 'New session'),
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
    permissionMode: startingMode(record).mode,
    effort: record.effort,
    costUsd: record.costUsd,
    wakesOnMessage: false,
    restartAt: null,
    heldBack: false,
    conversations: [],
    backgroundTasks: [],
    attention: null,
    movingTo: record.move?.to ?? null,
    moveError: record.moveError ?? null,
    lastTurn: null,
    turn: null,
    waiting: null,
    failure: null,
    planLimits: [],
    branch: null,
    changes: null,
    conflicts: [],
    overlaps: [],
    landing: null,
    ruleSources: { configDir: record.configDir, ofArguments: record.runs.at(-1)?.readRules ?? [] },
  };
  switch (phase.is) {
    case 'launching':
      return view;
    case 'live':
      return liveView(view, phase);
    case 'orphan':
      return { ...liveView(view, phase), status: 'orphan', keeperPid: null, prompts: [], error: phase.why };
    case 'ended':
      return endedView(view, record, can);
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
    error: run.state === 'silent' ? run.silenceMessage() : (unsaved ?? activity.problem?.error ?? null),
    errorCode: unsaved ? 'disk-full' : (activity.problem?.errorCode ?? null),
    prompts: run.state === 'over' ? [] : activity.prompts,
    link: activity.link ?? null,
    permissionMode: activity.mode ?? view.permissionMode,
    costUsd: activity.costUsd ?? view.costUsd,
    conversations: activity.conversations ?? [],
    backgroundTasks: activity.backgroundTasks ?? [],
  };
}

function endedView(view: SessionView, record: SessionRecord, can: Abilities): SessionView {
  if (!record.outcome) return { ...view, status: 'exited' };
  const { status, exitCode, error = null, errorCode = null, next } = record.outcome;
  const heldBack = next.is === 'held';
  return { ...view, status, exitCode, error, errorCode, heldBack, wakesOnMessage: wakesOnMessage({ can, record }) };
}
