import * as vscode from 'vscode';
import type { LinkState } from '../../client/mirror';
import { MeasureMemory } from '../../protocol/fleet';
import type { Context } from '../context';
import { wasRemoved } from '../removal';
import { workspaceFolders } from '../workspace';
import { ExternalProcesses } from './external';
import { itemOf } from './items';
import { childrenOf, projectsOf, type Node } from './rows';
import { sessionsOf, tooltipOf } from './tooltips';

/** The sidebar's tree of projects and their sessions. */
export function registerTree(context: Context): vscode.Disposable {
  const { client, mirror } = context;
  const changed = new vscode.EventEmitter<undefined>();
  const external = new ExternalProcesses(context, () => changed.fire(undefined));
  const view = vscode.window.createTreeView<Node>('belay.sessions', {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) =>
        node ? childrenOf(node) : projectsOf([...mirror.sessions.values()], workspaceFolders(), external.list),
      getTreeItem: itemOf,
      // Memory is measured only for the row that the pointer is on.
      async resolveTreeItem(item, node) {
        const ids = sessionsOf(node).flatMap(({ id, live }) => (live ? id : []));
        item.tooltip = tooltipOf(node, ids.length > 0 ? await client.call(MeasureMemory, { ids }).catch(() => 0) : 0);
        return item;
      },
    },
  });
  const lookForExternal = (): void => external.watch(view.visible && mirror.state.is === 'connected');
  const refresh = (): void => {
    view.message = [troubleOf(mirror.state), ...mirror.warnings].filter(Boolean).join('\n') || undefined;
    const heldBack = [...mirror.sessions.values()].some((session) => session.heldBack);
    void vscode.commands.executeCommand('setContext', 'belay.anyHeldBack', heldBack);
    changed.fire(undefined);
    lookForExternal();
  };
  return vscode.Disposable.from(
    view,
    changed,
    external,
    view.onDidChangeVisibility(lookForExternal),
    mirror.onChange(refresh),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('belay.server') && refresh()),
    view.onDidChangeVisibility(({ visible }) => visible && !wasRemoved(context) && mirror.start()),
  );
}

function troubleOf(state: LinkState): string | undefined {
  if (state.is === 'failed') return state.error;
  return state.is === 'reconnecting' ? 'Reconnecting. Your sessions are still running.' : undefined;
}
