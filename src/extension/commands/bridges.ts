// Commands for the link of a bridge, and bridges that start with their folder.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import type { Context } from '../context';
import { showBriefly, showError } from '../messages';
import { showQrCode } from '../qr-code';
import { changeSetting, setting } from '../settings';
import type { Views } from '../views';
import { realPath, workspaceFolders } from '../workspace';
import { startSession } from './start';
import { sessionCommand } from './target';

const AUTO_START = 'server.autoStartFolders';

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

  let opened: string[] = [];
  const autoStart = (): void => {
    const wanted = setting<string[]>(AUTO_START, []).map(realPath);
    const before = opened;
    opened = vscode.workspace.isTrusted && wanted.length > 0 ? workspaceFolders() : [];
    for (const folder of opened.filter((path) => wanted.includes(path) && !before.includes(path))) {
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
    sessionCommand(
      context,
      'belay.toggleAutoStart',
      ({ kind }) => kind === 'server',
      async ({ folder }) => {
        const folders = setting<string[]>(AUTO_START, []);
        const others = folders.filter((path) => realPath(path) !== folder);
        const starts = others.length === folders.length;
        await changeSetting(AUTO_START, starts ? [...others, folder] : others);
        const message = `The bridge ${starts ? 'will' : 'will not'} start when ${basename(folder)} is opened.`;
        showBriefly(message);
      },
    ),
    vscode.workspace.onDidChangeWorkspaceFolders(autoStart),
    vscode.workspace.onDidGrantWorkspaceTrust(autoStart),
  ];
}
