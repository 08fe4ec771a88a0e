// From sessions to the rows of the tree. Nothing here needs VS Code.
import { modeLabel } from '../../common/labels';
import type { ServedConversation, SessionView } from '../../protocol/session';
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

export function modeOf({ permissionMode }: SessionView): string {
  return `Permissions: ${permissionMode ? modeLabel(permissionMode) : 'as in your Claude Code settings'}`;
}
