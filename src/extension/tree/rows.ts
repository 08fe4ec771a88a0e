// From sessions to the rows of the tree, with no VS Code in sight.
import { sep } from 'node:path';
import { hasTerminal, isBridge } from '../../common/kinds';
import { KIND_LABELS, STATUS_LABELS } from '../../common/labels';
import type { ServedConversation, SessionView, Status } from '../../protocol/session';

export interface ProjectNode {
  is: 'project';
  folder: string;
  inWorkspace: boolean;
  sessions: SessionView[];
  external: ServedConversation[];
}

export type Node =
  | ProjectNode
  | { is: 'session'; session: SessionView }
  | { is: 'conversation'; session: SessionView; conversation: ServedConversation }
  | { is: 'external'; conversation: ServedConversation };

/** A codicon and a theme colour. */
export type Icon = [string, string?];

/** Status is never told by colour alone. */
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

/** The workspace's folders, then every other that has a session. None when there is no session, for the welcome. */
export function projectsOf(
  sessions: SessionView[],
  workspace: string[],
  external: ServedConversation[],
): ProjectNode[] {
  const others = [...new Set(sessions.map(({ folder }) => folder))].filter((folder) => !workspace.includes(folder));
  const folders = [...workspace, ...others.sort()];
  const nearest = folders.toSorted((a, b) => b.length - a.length);
  const folderOf = ({ cwd }: ServedConversation): string | undefined =>
    nearest.find((folder) => (cwd + sep).startsWith(folder + sep));
  if (sessions.length === 0 && !external.some(folderOf)) return [];
  return folders.map((folder) => ({
    is: 'project',
    folder,
    inWorkspace: workspace.includes(folder),
    sessions: sessions.filter((session) => session.folder === folder).reverse(),
    external: external.filter((process) => folderOf(process) === folder),
  }));
}

export function childrenOf(node: Node): Node[] {
  if (node.is === 'session') {
    const { session } = node;
    return session.conversations.map((conversation) => ({ is: 'conversation', session, conversation }));
  }
  if (node.is !== 'project') return [];
  return [
    ...node.sessions.map((session): Node => ({ is: 'session', session })),
    ...node.external.map((conversation): Node => ({ is: 'external', conversation })),
  ];
}

export function sessionIcon(session: SessionView): Icon {
  if (isUnseen(session)) return ['pass-filled', 'charts.green'];
  return session.status === 'idle' && session.error
    ? ['warning', 'list.warningForeground']
    : STATUS_ICONS[session.status];
}

function isUnseen({ attention, status }: SessionView): boolean {
  return attention?.about === 'finished' && (status === 'idle' || status === 'asleep');
}

export function describeSession(session: SessionView): string {
  const { status, kind, exitCode, heldBack, restartAt, live, error, movingTo } = session;
  const failed = exitCode !== null && (status === 'crashed' || status === 'error');
  return [
    isUnseen(session) ? 'Finished' : STATUS_LABELS[status] + (failed ? ` (${exitCode})` : ''),
    movingTo !== null && `moving to ${KIND_LABELS[movingTo]}`,
    restartAt !== null && 'restarting',
    heldBack && 'waits for Resume',
    live && error && status !== 'error' && status !== 'orphan' && problemOf(session),
    kind !== 'direct' && KIND_LABELS[kind],
    session.cwd !== session.folder && 'worktree',
  ]
    .filter(Boolean)
    .join(' · ');
}

function problemOf({ errorCode, kind }: SessionView): string {
  if (errorCode === 'disk-full') return 'disk full';
  return kind === 'interactive' ? 'Remote Control is off' : 'signed out';
}

/** The words that package.json's menus match on. */
export function traitsOf({ kind, live, link, status, restartAt, movingTo }: SessionView): string {
  const traits = ['session', kind, live ? 'live' : 'ended', isBridge(kind) && 'bridge', hasTerminal(kind) && 'pty'];
  traits.push(
    link !== null && 'linked',
    status === 'orphan' && 'orphan',
    restartAt !== null && 'returning',
    movingTo !== null && 'moving',
  );
  return traits.filter(Boolean).join(' ');
}
