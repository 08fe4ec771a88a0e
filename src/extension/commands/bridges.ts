// Commands for the link of a bridge, and bridges that start with their folder.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import type { Context } from '../context';
import { showBriefly, showError } from '../messages';
import { showQrCode } from '../qr-code';
import { wasRemoved } from '../removal';
import { AUTO_START, changeSetting, setting, startsWithFolder } from '../settings';
import type { Views } from '../views';
import { realPath, workspaceFolders } from '../workspace';
import { startSession } from './start';
import { sessionCommand } from './target';

export function registerBridgeCommands(context: Context, views: Views): vscode.Disposable[] {
  const withLink = (id: string, act: (link: string, session: SessionView) => unknown): vscode.Disposable =>
    sessionCommand(
      context,
      id,
      ({ link }) => link !== null,
      (session) => {
        if (!session.link)
          throw new BelayError(session.error ?? `“${session.name}” has no link yet. Wait until it is ready.`);
        return act(session.link, session);
      },
    );

  const setAutoStart = (id: string, starts: boolean): vscode.Disposable =>
    sessionCommand(
      context,
      id,
      (session) => session.kind === 'server' && startsWithFolder(session) !== starts,
      async ({ folder }) => {
        const others = setting<string[]>(AUTO_START, []).filter((path) => realPath(path) !== folder);
        await changeSetting(AUTO_START, starts ? [...others, folder] : others);
        showBriefly(`The bridge ${starts ? 'will' : 'will not'} start when ${basename(folder)} is opened.`);
      },
    );

  let opened: string[] = [];
  const autoStart = (): void => {
    const before = opened;
    opened = vscode.workspace.isTrusted && !wasRemoved(context) ? workspaceFolders() : [];
    for (const folder of opened.filter((folder) => startsWithFolder({ folder }) && !before.includes(folder))) {
      startSession(context, views, { folder, kind: 'server' }).catch(showError);
    }
  };
  autoStart();

  return [
    withLink('belay.openInClaude', (link) => vscode.env.openExternal(vscode.Uri.parse(link))),
    withLink('belay.showQrCode', (_link, { id }) => showQrCode(context, id)),
    withLink('belay.copyLink', async (link) => {
      await vscode.env.clipboard.writeText(link);
      showBriefly('Link copied. Treat it like a password.');
    }),
    setAutoStart('belay.startWithFolder', true),
    setAutoStart('belay.dontStartWithFolder', false),
    vscode.workspace.onDidChangeWorkspaceFolders(autoStart),
    vscode.workspace.onDidGrantWorkspaceTrust(autoStart),
  ];
}
