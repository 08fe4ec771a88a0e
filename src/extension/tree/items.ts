import { homedir } from 'node:os';
import { basename, dirname, sep } from 'node:path';
import * as vscode from 'vscode';
import { KIND_LABELS, STATUS_LABELS } from '../../common/labels';
import type { SessionView, Status } from '../../protocol/session';
import { describeSession, STATUS_ICONS, traitsOf, type Node, type ProjectNode } from './rows';

const { Expanded, None } = vscode.TreeItemCollapsibleState;

export function itemOf(node: Node): vscode.TreeItem {
  switch (node.is) {
    case 'project':
      return projectItem(node);
    case 'session':
      return sessionItem(node.session);
    case 'conversation': {
      const { conversationId, name, status } = node.conversation;
      const id = `${node.session.id}:${conversationId}`;
      return treeItem({
        id,
        label: name,
        description: STATUS_LABELS[status],
        iconPath: iconOf(status),
        contextValue: 'conversation',
      });
    }
  }
}

export function iconOf(status: Status): vscode.ThemeIcon {
  const [icon, colour] = STATUS_ICONS[status];
  return new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

export function shortPath(path: string): string {
  return (path + sep).startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}

function projectItem({ folder, inWorkspace, sessions }: ProjectNode): vscode.TreeItem {
  return treeItem({
    id: folder,
    label: basename(folder) || folder,
    description: inWorkspace ? (sessions.length === 0 ? 'No sessions' : undefined) : shortPath(dirname(folder)),
    tooltip: folder,
    iconPath: new vscode.ThemeIcon(inWorkspace ? 'root-folder' : 'folder'),
    collapsibleState: sessions.length > 0 ? Expanded : None,
    contextValue: inWorkspace ? 'project open' : 'project elsewhere',
  });
}

function sessionItem(session: SessionView): vscode.TreeItem {
  const description = describeSession(session);
  return treeItem({
    id: session.id,
    label: session.name,
    description,
    tooltip: tooltipOf(session),
    iconPath: iconOf(session.status),
    collapsibleState: session.conversations.length > 0 ? Expanded : None,
    contextValue: traitsOf(session),
    accessibilityInformation: { label: `${session.name}, ${description}` },
    command: { command: 'belay.open', title: 'Open', arguments: [session.id] },
  });
}

/** A plain string, so that nothing in a name or an error can be markup. */
function tooltipOf({ id, name, kind, status, pid, cwd, error }: SessionView): string {
  const facts = [KIND_LABELS[kind], STATUS_LABELS[status], `id ${id}`, pid !== null && `pid ${pid}`];
  return [name, facts.filter(Boolean).join(' · '), cwd, error].filter(Boolean).join('\n');
}

function treeItem(fields: Partial<vscode.TreeItem>): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}
