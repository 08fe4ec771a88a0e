// Commands for turns that have failed.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { plural } from '../../common/text';
import type { SessionView } from '../../protocol/session';
import { DismissFailure, RetryTurn } from '../../protocol/sessions';
import { LocateClaude } from '../../protocol/supervisor';
import { readSetting } from '../settings/settings';
import { command, showBriefly, showError, withProgress } from '../workbench/messages';
import { sessionCommand } from './target';

export function registerFailureCommands(client: Client, mirror: SessionMirror): vscode.Disposable[] {
  const signIns = new WeakSet<vscode.Terminal>();
  const retry = ({ id }: SessionView): Promise<unknown> => withProgress(client.deliver(RetryTurn, { id }));
  const retryEach = async (sessions: SessionView[]): Promise<void> => {
    showBriefly(`Continuing ${plural(sessions.length, 'failed turn')}.`);
    for (const session of sessions) await retry(session).catch((error: unknown) => showError(error, session.id));
  };

  return [
    sessionCommand(mirror, 'retry', retry),
    sessionCommand(mirror, 'dismiss', ({ id }) => client.deliver(DismissFailure, { id })),
    command('belay.retryAll', async () => retryEach((await mirror.list()).filter(({ failure }) => failure))),

    command('belay.signIn', async () => {
      const { command: shellPath, args } = await client.deliver(LocateClaude, {});
      const shellArgs = [...args, 'auth', 'login'];
      const env = readSetting('environment');
      const terminal = vscode.window.createTerminal({ name: 'Sign in to Claude', shellPath, shellArgs, env });
      signIns.add(terminal);
      terminal.show();
    }),
    // A running `claude` reads the new credentials at its next request.
    vscode.window.onDidCloseTerminal((terminal) => {
      const stopped = [...mirror.sessions.values()].filter(({ failure }) => failure === 'signed_out');
      if (signIns.has(terminal) && terminal.exitStatus?.code === 0 && stopped.length > 0) void retryEach(stopped);
    }),
  ];
}
