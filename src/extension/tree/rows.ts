// From sessions to the rows of the tree, with no VS Code in sight.
import { hasTerminal, isBridge } from '../../common/kinds';
import { KIND_LABELS, STATUS_LABELS } from '../../common/labels';
import type { ServedConversation, SessionView, Status } from '../../protocol/session';

export interface ProjectNode {
  is: 'project';
  folder: string;
  inWorkspace: boolean;
  sessions: SessionView[];
}

export type Node =
  | ProjectNode
  | { is: 'session'; session: SessionView }
  | { is: 'conversation'; session: SessionView; conversation: ServedConversation };

/** A codicon and a theme colour. Status is never told by colour alone. */
export const STATUS_ICONS: Record<Status, [string, string?]> = {
  starting: ['loading~spin'],
  running: ['circle-large-outline'],
  ready: ['radio-tower', 'charts.green'],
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
export function projectsOf(sessions: SessionView[], workspace: string[]): ProjectNode[] {
  if (sessions.length === 0) return [];
  const others = [...new Set(sessions.map(({ folder }) => folder))].filter((folder) => !workspace.includes(folder));
  return [...workspace, ...others.sort()].map((folder) => ({
    is: 'project',
    folder,
    inWorkspace: workspace.includes(folder),
    sessions: sessions.filter((session) => session.folder === folder).reverse(),
  }));
}

export function describeSession(session: SessionView): string {
  const { status, kind, exitCode, heldBack, restartAt, live, error } = session;
  const failed = exitCode !== null && (status === 'crashed' || status === 'error');
  return [
    STATUS_LABELS[status] + (failed ? ` (${exitCode})` : ''),
    restartAt !== null && 'restarting',
    heldBack && 'waits for Resume',
    live && error && status !== 'error' && status !== 'orphan' && problemOf(session),
    kind !== 'direct' && KIND_LABELS[kind],
  ]
    .filter(Boolean)
    .join(' · ');
}

function problemOf({ errorCode, kind }: SessionView): string {
  if (errorCode === 'disk-full') return 'disk full';
  return kind === 'interactive' ? 'Remote Control is off' : 'signed out';
}

/** The words that package.json's menus match on. */
export function traitsOf({ kind, live, link, status, restartAt }: SessionView): string {
  const traits = ['session', kind, live ? 'live' : 'ended', isBridge(kind) && 'bridge', hasTerminal(kind) && 'pty'];
  traits.push(link !== null && 'linked', status === 'orphan' && 'orphan', restartAt !== null && 'returning');
  return traits.filter(Boolean).join(' ');
}
