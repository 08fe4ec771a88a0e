// The commands that move a session between a tab and the side bar, and the keyboard between sessions and the editor.
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import type { CurrentFile } from '../editor/current-file';
import { idOf, pickSession, type Target } from '../sessions/target';
import type { Views } from '../sessions/views';
import { projectsOf } from '../tree/rows';
import { noteFocusedView } from '../workbench/focus';
import { command, showBriefly } from '../workbench/messages';
import { workspaceFolders } from '../workbench/workspace';
import type { Panels } from './panels';
import type { PlaceName } from './place';
import { focusMessageBox } from './selection';
import { SIDE_BAR_VIEW } from './side-bar';

/** A view's title bar gives its commands no argument, so the side bar has its own, which pass on its session. */
const SIDE_BAR_ACTIONS = ['showChanges', 'reviewTurn', 'history', 'find', 'rename', 'fork', 'export', 'moveToTab'];

export function registerNavigation(
  mirror: SessionMirror,
  panels: Panels,
  views: Views,
  currentFile: CurrentFile,
): vscode.Disposable[] {
  const { executeCommand } = vscode.commands;
  const choose = async (): Promise<string | undefined> =>
    (await pickSession((await mirror.list()).filter(({ kind }) => kind === 'direct')))?.id;
  const move = (id: string | undefined, place: PlaceName): void => {
    if (id !== undefined) panels.move(id, place);
  };

  const step = async (by: 1 | -1): Promise<void> => {
    const sessions = stepsOf(await mirror.list(), panels);
    const from = sessions.findIndex(({ id }) => id === views.currentId);
    const next = from === -1 ? sessions.at(by === 1 ? 0 : -1) : sessions.at((from + by) % sessions.length);
    if (!next) return showBriefly('This workspace has no running session.');
    views.open(next, panels.inSideBar?.view.visible ? 'sideBar' : undefined);
  };

  return [
    ...[panels.onDidChangeFocus, panels.onDidChangeVisibility].map((on) => on(() => publishFocus(panels))),
    command('belay.moveToSideBar', async (target: Target) =>
      move(idOf(target) ?? panels.activeTab?.id ?? (await choose()), 'sideBar'),
    ),
    command('belay.moveToTab', async (target: Target) =>
      move(idOf(target) ?? panels.inSideBar?.id ?? (await choose()), 'tab'),
    ),
    command('belay.nextSession', () => step(1)),
    command('belay.previousSession', () => step(-1)),
    command('belay.focusMessageBox', () => focusMessageBox(mirror, panels)),
    command('belay.focusEditor', () => {
      const { editor } = currentFile;
      if (!panels.activeTab) return executeCommand('workbench.action.focusActiveEditorGroup');
      // One side of a diff has no column, and showing its document would open it apart from the diff.
      if (!editor?.viewColumn) return executeCommand('workbench.action.openPreviousRecentlyUsedEditor');
      return vscode.window.showTextDocument(editor.document, editor.viewColumn);
    }),

    command('belay.sideBar.run', () => panels.forSideBar(() => executeCommand('belay.run'))),
    command('belay.sideBar.choose', async () => move(await choose(), 'sideBar')),
    command('belay.sideBar.close', () => panels.inSideBar?.view.dispose()),
    ...SIDE_BAR_ACTIONS.map((name) =>
      command(`belay.sideBar.${name}`, () => {
        const id = panels.inSideBar?.id;
        if (id === undefined) throw new BelayError('The side bar shows no session. Choose one first.');
        return panels.forSideBar(() => executeCommand(`belay.${name}`, id));
      }),
    ),
  ];
}

/** In the tree's order: this workspace's sessions that have not stopped, and any other that has a panel here. */
function stepsOf(sessions: SessionView[], panels: Panels): SessionView[] {
  const isStep = ({ id, kind, live, wakesOnMessage }: SessionView, inWorkspace: boolean): boolean =>
    !!panels.get(id) || (inWorkspace && kind !== 'server' && (live || wakesOnMessage));
  return projectsOf(sessions, workspaceFolders(), []).flatMap((project) =>
    project.sessions.filter((session) => isStep(session, project.inWorkspace)),
  );
}

/** For pickers, and the `when` of keys. VS Code's own contexts do not follow the focus into a view's page. */
function publishFocus(panels: Panels): void {
  const { focused } = panels;
  noteFocusedView(focused?.view.isSideBar && SIDE_BAR_VIEW);
  void vscode.commands.executeCommand('setContext', 'belay.panelFocus', focused?.focus);
}
