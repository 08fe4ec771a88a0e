// Commands that every kind of session has.
import * as vscode from 'vscode';
import { hasTerminal } from '../../common/kinds';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import * as requests from '../../protocol/sessions';
import { LocateClaude } from '../../protocol/supervisor';
import type { Context } from '../context';
import { command, confirm, rowCommand, showError, withoutLinks, withProgress } from '../messages';
import { setting } from '../settings';
import type { ProjectNode } from '../tree/rows';
import type { Views } from '../views';
import { requireTrust } from '../workspace';
import { reportStart } from './start';
import { currentSessions, sessionCommand } from './target';

const any = (): boolean => true;
const live = (session: SessionView): boolean => session.live;

export function registerSessionCommands(context: Context, views: Views): vscode.Disposable[] {
  const { client, mirror } = context;
  const start = (request: typeof requests.ResumeSession) => async (session: SessionView) => {
    requireTrust();
    await withProgress(client.call(request, { id: session.id }));
    if (hasTerminal(session.kind)) views.terminals.open({ ...session, live: true });
    void reportStart(context, views, session.id);
  };
  const end = (request: typeof requests.StopSession) => (session: SessionView) =>
    withProgress(client.call(request, { id: session.id }));

  return [
    sessionCommand(context, 'belay.open', any, (session) => views.open(session)),
    sessionCommand(context, 'belay.showLog', any, (session) => void views.showLog(session)),
    sessionCommand(
      context,
      'belay.interrupt',
      ({ status, kind }) => kind !== 'server' && /working|needs_input/.test(status),
      end(requests.InterruptSession),
    ),
    sessionCommand(
      context,
      'belay.stop',
      (session) => session.live || session.restartAt !== null,
      end(requests.StopSession),
    ),
    sessionCommand(context, 'belay.kill', live, end(requests.KillSession)),
    sessionCommand(
      context,
      'belay.resume',
      (session) => !session.live || session.status === 'orphan',
      start(requests.ResumeSession),
    ),
    sessionCommand(context, 'belay.restart', live, start(requests.RestartSession)),

    sessionCommand(context, 'belay.forget', any, async (session) => {
      const detail = 'It is stopped first. Its conversation stays in Claude Code’s history.';
      if (
        !session.live ||
        (await confirm(`Forget the running session “${session.name}”?`, detail, 'Stop and Forget'))
      ) {
        const { kept } = await withProgress(client.call(requests.ForgetSession, { id: session.id }));
        if (kept) void vscode.window.showInformationMessage(withoutLinks(kept));
      }
    }),

    sessionCommand(context, 'belay.rename', any, async ({ id, name: value }) => {
      const validateInput = (text: string): string | undefined =>
        text.trim().length > MAX_NAME_LENGTH ? `A name can have up to ${MAX_NAME_LENGTH} characters.` : undefined;
      const name = await vscode.window.showInputBox({ title: 'Rename Session', value, validateInput });
      if (name?.trim()) await client.deliver(requests.RenameSession, { id, name });
    }),

    command('belay.resumeAll', async () => {
      requireTrust();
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
      const env = setting('environment', {});
      vscode.window
        .createTerminal({ name: 'Sign in to Claude', shellPath, shellArgs: [...args, 'auth', 'login'], env })
        .show();
    }),
  ];
}
