// Commands for the link of a bridge, and bridges that start with their folder.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { ResumeSession } from '../../protocol/sessions';
import type { SessionCommand } from '../applies';
import type { Context } from '../context';
import { showBriefly, showError } from '../messages';
import { wasRemoved } from '../removal';
import { setStartsWithFolder, startsWithFolder } from '../settings';
import type { Views } from '../views';
import { workspaceFolders } from '../workspace';
import { reportStart, startSession } from './start';
import { currentSessions, sessionCommand } from './target';

export function registerBridgeCommands(context: Context, views: Views): vscode.Disposable[] {
  const withLink = (name: SessionCommand, act: (link: string, session: SessionView) => unknown): vscode.Disposable =>
    sessionCommand(context, name, (session) => {
      if (!session.link)
        throw new BelayError(session.error ?? `“${session.name}” has no link yet. Wait until it is ready.`);
      return act(session.link, session);
    });

  const setAutoStart = (starts: boolean) => async (session: SessionView) => {
    await setStartsWithFolder(session, starts);
    showBriefly(`The bridge ${starts ? 'will' : 'will not'} start when ${basename(session.folder)} is opened.`);
  };

  let opened: string[] = [];
  const autoStart = (): void => {
    const before = opened;
    opened = vscode.workspace.isTrusted && !wasRemoved(context) ? workspaceFolders() : [];
    for (const folder of opened.filter((folder) => startsWithFolder({ folder }) && !before.includes(folder))) {
      serve(context, views, folder).catch(showError);
    }
  };
  autoStart();

  return [
    withLink('openInClaude', (link) => vscode.env.openExternal(vscode.Uri.parse(link))),
    withLink('showQrCode', (_link, { id }) => views.qrCodes.show(id)),
    withLink('copyLink', async (link) => {
      await vscode.env.clipboard.writeText(link);
      showBriefly('Link copied. Treat it like a password.');
    }),
    sessionCommand(context, 'startWithFolder', setAutoStart(true)),
    sessionCommand(context, 'dontStartWithFolder', setAutoStart(false)),
    vscode.workspace.onDidChangeWorkspaceFolders(autoStart),
    vscode.workspace.onDidGrantWorkspaceTrust(autoStart),
  ];
}

export async function bridgeOf(context: Context, folder: string): Promise<SessionView | undefined> {
  return (await currentSessions(context)).find((session) => session.kind === 'server' && session.folder === folder);
}

/** A bridge on record is resumed, since creating it again would replace its permission mode and arguments. */
async function serve(context: Context, views: Views, folder: string): Promise<unknown> {
  const bridge = await bridgeOf(context, folder);
  if (!bridge) return startSession(context, views, { folder, kind: 'server' });
  await context.client.deliver(ResumeSession, { id: bridge.id });
  return reportStart(context, views, bridge.id);
}
