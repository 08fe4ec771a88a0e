import * as vscode from 'vscode';
import type { LinkState } from '../../client/mirror';
import type { Context } from '../context';
import { workspaceFolders } from '../workspace';
import { itemOf } from './items';
import { projectsOf, type Node } from './rows';

/** The sidebar's tree of projects and their sessions. */
export function registerTree({ mirror }: Context): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const childrenOf = (node?: Node): Node[] => {
    if (!node) return projectsOf([...mirror.sessions.values()], workspaceFolders());
    if (node.is === 'project') return node.sessions.map((session) => ({ is: 'session', session }));
    if (node.is === 'conversation') return [];
    return node.session.conversations.map((conversation) => ({
      is: 'conversation',
      session: node.session,
      conversation,
    }));
  };
  const view = vscode.window.createTreeView('belay.sessions', {
    treeDataProvider: { onDidChangeTreeData: changed.event, getChildren: childrenOf, getTreeItem: itemOf },
  });
  const refresh = (): void => {
    view.message = [troubleOf(mirror.state), ...mirror.warnings].filter(Boolean).join('\n') || undefined;
    const heldBack = [...mirror.sessions.values()].some((session) => session.heldBack);
    void vscode.commands.executeCommand('setContext', 'belay.anyHeldBack', heldBack);
    changed.fire(undefined);
  };
  return vscode.Disposable.from(
    view,
    changed,
    mirror.onChange(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    view.onDidChangeVisibility(({ visible }) => visible && mirror.start()),
  );
}

function troubleOf(state: LinkState): string | undefined {
  if (state.is === 'failed') return state.error;
  return state.is === 'reconnecting' ? 'Reconnecting. Your sessions are still running.' : undefined;
}
