// Commands that every kind of session has.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { hasTerminal } from '../../common/kinds';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import * as requests from '../../protocol/sessions';
import type { SessionLog } from '../log/session-log';
import { setStartsWithFolder, startsWithFolder } from '../settings/settings';
import type { ProjectNode } from '../tree/rows';
import { keepingFocus } from '../workbench/focus';
import { command, showError, withProgress } from '../workbench/messages';
import { rowCommand } from '../workbench/row-view';
import { forget } from './forget';
import { reportStart } from './start';
import { sessionCommand } from './target';
import type { Views } from './views';

export function registerSessionCommands(
  client: Client,
  mirror: SessionMirror,
  views: Views,
  log: SessionLog,
): vscode.Disposable[] {
  const start = (request: typeof requests.ResumeSession) => async (session: SessionView) => {
    await withProgress(client.call(request, { id: session.id }));
    if (hasTerminal(session.kind)) views.open({ ...session, live: true });
    void reportStart(client, views, session.id);
  };
  const end = (request: typeof requests.StopSession) => (session: SessionView) =>
    withProgress(client.call(request, { id: session.id }));

  return [
    sessionCommand(mirror, 'open', (session) => views.open(session)),
    sessionCommand(mirror, 'showLog', (session) => void log.show(session)),
    sessionCommand(mirror, 'interrupt', end(requests.InterruptSession)),
    sessionCommand(mirror, 'stop', end(requests.StopSession)),
    sessionCommand(mirror, 'kill', end(requests.KillSession)),
    sessionCommand(mirror, 'resume', start(requests.ResumeSession)),
    sessionCommand(mirror, 'restart', start(requests.RestartSession)),

    sessionCommand(mirror, 'forget', async (session) => {
      if (!(await forget(client, session))) return;
      // Otherwise a new bridge would take its place, without the permission mode of this one.
      if (session.kind === 'server' && startsWithFolder(session)) await setStartsWithFolder(session, false);
    }),

    sessionCommand(mirror, 'rename', async ({ id, name: value }) => {
      const validateInput = (text: string): string | undefined =>
        text.trim().length > MAX_NAME_LENGTH ? `A name can have up to ${MAX_NAME_LENGTH} characters.` : undefined;
      const name = await keepingFocus(() =>
        vscode.window.showInputBox({ title: 'Rename Session', value, validateInput }),
      );
      if (name?.trim()) await client.deliver(requests.RenameSession, { id, name });
    }),

    command('belay.resumeAll', async () => {
      for (const { id } of (await mirror.list()).filter(({ heldBack }) => heldBack)) {
        await withProgress(client.call(requests.ResumeSession, { id })).catch(showError);
      }
    }),

    command('belay.showSessions', () => {
      mirror.start();
      return vscode.commands.executeCommand('belay.sessions.focus');
    }),

    rowCommand('belay.openFolder', ({ folder }: ProjectNode) =>
      vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), { forceNewWindow: true }),
    ),
  ];
}
