import { homedir } from 'node:os';
import { basename, dirname, sep } from 'node:path';
import * as vscode from 'vscode';
import { STATUS_LABELS } from '../../common/labels';
import type { SessionView, Status } from '../../protocol/session';
import { startsWithFolder } from '../settings';
import { describeSession, sessionIcon, STATUS_ICONS, traitsOf, type Icon, type Node, type ProjectNode } from './rows';

const { Expanded, None } = vscode.TreeItemCollapsibleState;

export function itemOf(node: Node): vscode.TreeItem {
  switch (node.is) {
    case 'project':
      return projectItem(node);
    case 'session':
      return sessionItem(node.session);
    case 'conversation':
    case 'external': {
      const { pid, name, status } = node.conversation;
      const external = node.is === 'external';
      return treeItem({
        id: `${node.is} ${pid}`,
        label: name,
        description: external ? `External · ${STATUS_LABELS[status]}` : STATUS_LABELS[status],
        iconPath: external ? new vscode.ThemeIcon('eye', new vscode.ThemeColor('disabledForeground')) : iconOf(status),
        contextValue: node.is,
      });
    }
  }
}

export function iconOf(status: Status): vscode.ThemeIcon {
  return themeIcon(STATUS_ICONS[status]);
}

function themeIcon([icon, colour]: Icon): vscode.ThemeIcon {
  return new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

export function shortPath(path: string): string {
  return (path + sep).startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}

function projectItem({ folder, inWorkspace, sessions, external }: ProjectNode): vscode.TreeItem {
  const empty = sessions.length + external.length === 0;
  return treeItem({
    id: folder,
    label: basename(folder) || folder,
    description: inWorkspace ? (empty ? 'No sessions' : undefined) : shortPath(dirname(folder)),
    // The icon `folder` counts as none under some icon themes, and the rows beneath would lose their indentation.
    iconPath: new vscode.ThemeIcon(inWorkspace ? 'root-folder' : 'folder-opened'),
    collapsibleState: Expanded,
    contextValue: inWorkspace ? 'project open' : 'project elsewhere',
  });
}

function sessionItem(session: SessionView): vscode.TreeItem {
  const description = describeSession(session);
  const serving = session.conversations.length > 0;
  return treeItem({
    // The editor keeps a row that it knows collapsed when that gains children.
    id: serving ? `${session.id} serving` : session.id,
    label: session.name,
    description,
    iconPath: themeIcon(sessionIcon(session)),
    collapsibleState: serving ? Expanded : None,
    contextValue: traitsOf(session) + (session.kind === 'server' && startsWithFolder(session) ? ' automatic' : ''),
    accessibilityInformation: { label: `${session.name}, ${description}` },
    command: { command: 'belay.open', title: 'Open', arguments: [session.id] },
  });
}

export function treeItem(fields: Partial<vscode.TreeItem>): vscode.TreeItem {
  return Object.assign(new vscode.TreeItem(''), fields);
}
