import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { STATUS_LABELS } from '../../common/labels';
import type { SessionView, Status } from '../../protocol/session';
import { traitsOf } from '../sessions/applies';
import { startsWithFolder } from '../settings/settings';
import { treeItem } from '../workbench/row-view';
import { cutToWidth } from '../workbench/text-width';
import { shortPath } from '../workbench/workspace';
import type { Node, ProjectNode } from './rows';
import { describeSession, sessionIcon, STATUS_ICONS, type Icon } from './status';

const { Expanded, None } = vscode.TreeItemCollapsibleState;

/** The editor cuts a row off at its end. In a sidebar of the usual width, this leaves room for the status. */
const NAME_WIDTH = 150;

export const CLICK = { command: 'belay.sessions.click', title: 'Open' };

export function itemOf(node: Node): vscode.TreeItem {
  switch (node.is) {
    case 'project':
      return projectItem(node);
    case 'session':
      return sessionItem(node.session, node.project);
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

function iconOf(status: Status): vscode.ThemeIcon {
  return themeIcon(STATUS_ICONS[status]);
}

export function themeIcon([icon, colour]: Icon): vscode.ThemeIcon {
  return new vscode.ThemeIcon(icon, colour === undefined ? undefined : new vscode.ThemeColor(colour));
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

function sessionItem(session: SessionView, project: string): vscode.TreeItem {
  const description = describeSession(session, Date.now(), project);
  const serving = session.conversations.length > 0;
  return treeItem({
    // A known row stays collapsed when it gains children, so it gets a new id.
    id: serving ? `${session.id} serving` : session.id,
    label: cutToWidth(session.name, NAME_WIDTH),
    description,
    iconPath: themeIcon(sessionIcon(session, Date.now())),
    collapsibleState: serving ? Expanded : None,
    contextValue: traitsOf(session, startsWithFolder(session)),
    accessibilityInformation: { label: `${session.name}, ${description}` },
    command: CLICK,
  });
}
