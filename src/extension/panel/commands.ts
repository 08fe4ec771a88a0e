import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import type { PageEvent } from '../../protocol/panel';
import type { SessionView } from '../../protocol/session';
import type { CurrentFile } from '../editor/current-file';
import { idOf, type Target } from '../sessions/target';
import { command } from '../workbench/messages';
import { selectionKey } from './editor-context';
import { exportSession } from './export';
import { forkSession, resumePast } from './history';
import type { Panels } from './panels';
import { addExcerpts, offerProblems, selectedExcerpts, type Excerpt } from './selection';

export function registerPanelCommands(
  client: Client,
  mirror: SessionMirror,
  panels: Panels,
  currentFile: CurrentFile,
): vscode.Disposable[] {
  const onSession = (name: string, act: (session: SessionView) => unknown): vscode.Disposable =>
    command(name, (target: Target) => {
      const id = idOf(target) ?? (panels.inSight(target) ?? panels.lastUsed)?.id;
      if (!id) throw new BelayError('Open a session first, or choose this from its menu in the Belay view.');
      return act(mirror.get(id));
    });
  const tell = (target: Target, event: PageEvent): void => {
    const panel = panels.get(idOf(target) ?? '') ?? panels.inSight(target);
    if (panel?.focus === 'outside') panel.view.reveal();
    panel?.post(event);
  };

  return [
    onSession('belay.fork', (session) => forkSession(client, panels, session)),
    onSession('belay.export', (session) => exportSession(client, panels, session)),
    onSession('belay.renamePanel', ({ id }) => vscode.commands.executeCommand('belay.rename', id)),
    command('belay.find', (target: Target) => tell(target, { type: 'find' })),
    command('belay.focusPrompt', (target: Target) => tell(target, { type: 'focusPrompt' })),
    command('belay.history', (target: Target) => {
      const project = typeof target === 'object' ? target.folder : undefined;
      const session = mirror.sessions.get(idOf(target) ?? panels.activeTab?.id ?? '');
      return resumePast(client, mirror, panels, project ?? session?.folder);
    }),
    command('belay.addSelection', () => {
      const editor = vscode.window.activeTextEditor ?? currentFile.editor;
      if (!editor) throw new BelayError('Select something in an editor first.');
      return addExcerpts(mirror, panels, selectedExcerpts(editor), selectionKey(editor));
    }),
    command('belay.addProblems', (excerpts: Excerpt[]) => addExcerpts(mirror, panels, excerpts)),
    offerProblems('belay.addProblems'),
  ];
}
