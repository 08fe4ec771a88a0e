// From sessions to the rows of the tree. Nothing here needs VS Code.
import { relative } from 'node:path';
import { KIND_LABELS, modeLabel, STATUS_LABELS } from '../../common/labels';
import { type ServedConversation, type SessionView, type Status } from '../../protocol/session';
import { isWithin } from '../../system/paths';

export interface ProjectNode {
  is: 'project';
  folder: string;
  inWorkspace: boolean;
  sessions: SessionView[];
  external: ServedConversation[];
}

export type Node =
  | ProjectNode
  | { is: 'session'; session: SessionView; project: string }
  | { is: 'conversation'; session: SessionView; conversation: ServedConversation }
  | { is: 'external'; conversation: ServedConversation };

/** A codicon and a theme colour. */
export type Icon = [string, string?];

/** Each status differs in shape or label too, never in colour alone. */
export const STATUS_ICONS: Record<Status, Icon> = {
  starting: ['loading~spin'],
  running: ['circle-large-outline'],
  ready: ['broadcast', 'charts.green'],
  working: ['loading~spin', 'charts.blue'],
  needs_input: ['bell-dot', 'list.warningForeground'],
  idle: ['circle-large-outline', 'charts.green'],
  asleep: ['debug-pause', 'disabledForeground'],
  exited: ['debug-stop', 'disabledForeground'],
  crashed: ['warning', 'list.errorForeground'],
  error: ['error', 'list.errorForeground'],
  orphan: ['debug-disconnect', 'list.errorForeground'],
};

/** The workspace's folders, then every other that has a session. Empty without sessions, so the welcome shows. */
export function projectsOf(
  sessions: SessionView[],
  workspace: string[],
  external: ServedConversation[],
): ProjectNode[] {
  const projectOf = ({ folder }: SessionView): string => nearest(workspace, folder) ?? folder;
  const folders = [...new Set([...workspace, ...sessions.map(projectOf).sort()])];
  const folderOf = ({ cwd }: ServedConversation): string | undefined => nearest(folders, cwd);
  if (sessions.length === 0 && !external.some(folderOf)) return [];
  return folders.map((folder) => ({
    is: 'project',
    folder,
    inWorkspace: workspace.includes(folder),
    sessions: sessions.filter((session) => projectOf(session) === folder).reverse(),
    external: external.filter((process) => folderOf(process) === folder),
  }));
}

function nearest(folders: string[], path: string): string | undefined {
  return folders.filter((folder) => isWithin(folder, path)).sort((a, b) => b.length - a.length)[0];
}

export function childrenOf(node: Node): Node[] {
  if (node.is === 'session') {
    const { session } = node;
    return session.conversations.map((conversation) => ({ is: 'conversation', session, conversation }));
  }
  if (node.is !== 'project') return [];
  return [
    ...node.sessions.map((session): Node => ({ is: 'session', session, project: node.folder })),
    ...node.external.map((conversation): Node => ({ is: 'external', conversation })),
  ];
}

export function sessionIcon(session: SessionView): Icon {
  if (hasFinishedUnseen(session)) return ['pass-filled', 'charts.green'];
  return session.status === 'idle' && session.error
    ? ['warning', 'list.warningForeground']
    : STATUS_ICONS[session.status];
}

function hasFinishedUnseen({ attention, status }: SessionView): boolean {
  return attention?.about === 'finished' && (status === 'idle' || status === 'asleep');
}

/** `project` is the folder that it is listed under. */
export function describeSession(session: SessionView, project = session.folder): string {
  const { status, kind, exitCode, heldBack, restartAt, live, error, movingTo } = session;
  const failed = exitCode !== null && (status === 'crashed' || status === 'error');
  return [
    hasFinishedUnseen(session) ? 'Finished' : STATUS_LABELS[status] + (failed ? ` (${exitCode})` : ''),
    movingTo !== null && `moving to ${KIND_LABELS[movingTo]}`,
    restartAt !== null && 'restarting',
    heldBack && 'waits for Resume',
    live && error && status !== 'error' && status !== 'orphan' && problemOf(session),
    kind !== 'direct' && KIND_LABELS[kind],
    relative(project, session.folder),
    session.cwd !== session.folder && 'worktree',
  ]
    .filter(Boolean)
    .join(' · ');
}

function problemOf({ errorCode, kind }: SessionView): string {
  if (errorCode === 'disk-full') return 'disk full';
  if (kind === 'interactive') return 'Remote Control is off';
  return errorCode === 'signed-out' ? 'signed out' : 'has a problem';
}

export function modeOf({ permissionMode }: SessionView): string {
  return `Permissions: ${permissionMode ? modeLabel(permissionMode) : 'as in your Claude Code settings'}`;
}
