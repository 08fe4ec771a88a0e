// Commands that every kind of session has.
import * as vscode from 'vscode';
import { hasTerminal } from '../../common/kinds';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import * as requests from '../../protocol/sessions';
import { LocateClaude } from '../../protocol/supervisor';
import type { Context } from '../context';
import { command, confirm, showError, withoutLinks, withProgress } from '../messages';
import { rowCommand } from '../row-view';
import { readSetting, setStartsWithFolder, startsWithFolder } from '../settings';
import type { ProjectNode } from '../tree/rows';
import type { Views } from '../views';
import { reportStart } from './start';
import { currentSessions, sessionCommand } from './target';

export function registerSessionCommands(context: Context, views: Views): vscode.Disposable[] {
  const { client, mirror } = context;
  const start = (request: typeof requests.ResumeSession) => async (session: SessionView) => {
    await withProgress(client.call(request, { id: session.id }));
    if (hasTerminal(session.kind)) views.terminals.open({ ...session, live: true });
    void reportStart(context, views, session.id);
  };
  const end = (request: typeof requests.StopSession) => (session: SessionView) =>
    withProgress(client.call(request, { id: session.id }));

  return [
    sessionCommand(context, 'open', (session) => views.open(session)),
    sessionCommand(context, 'showLog', (session) => void views.log.show(session)),
    sessionCommand(context, 'interrupt', end(requests.InterruptSession)),
    sessionCommand(context, 'stop', end(requests.StopSession)),
    sessionCommand(context, 'kill', end(requests.KillSession)),
    sessionCommand(context, 'resume', start(requests.ResumeSession)),
    sessionCommand(context, 'restart', start(requests.RestartSession)),

    sessionCommand(context, 'forget', async (session) => {
      const question = `Forget the running session “${session.name}”?`;
      const detail = 'It is stopped first. Its conversation stays in Claude Code’s history.';
      if (session.live && !(await confirm(question, detail, 'Stop and Forget'))) return;
      const { kept } = await withProgress(client.call(requests.ForgetSession, { id: session.id }));
      if (kept) void vscode.window.showInformationMessage(withoutLinks(kept));
      // Or a new bridge would take its place, without the permission mode of this one.
      if (session.kind === 'server' && startsWithFolder(session)) await setStartsWithFolder(session, false);
    }),

    sessionCommand(context, 'rename', async ({ id, name: value }) => {
      const validateInput = (text: string): string | undefined =>
        text.trim().length > MAX_NAME_LENGTH ? `A name can have up to ${MAX_NAME_LENGTH} characters.` : undefined;
      const name = await vscode.window.showInputBox({ title: 'Rename Session', value, validateInput });
      if (name?.trim()) await client.deliver(requests.RenameSession, { id, name });
    }),

    command('belay.resumeAll', async () => {
      for (const { id } of (await currentSessions(context)).filter(({ heldBack }) => heldBack)) {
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

    command('belay.signIn', async () => {
      const { command: shellPath, args } = await client.deliver(LocateClaude, {});
      const env = readSetting('environment');
      vscode.window
        .createTerminal({ name: 'Sign in to Claude', shellPath, shellArgs: [...args, 'auth', 'login'], env })
        .show();
    }),
  ];
}
