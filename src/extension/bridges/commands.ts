// Commands for the link of a bridge.
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import type { SessionCommand } from '../sessions/applies';
import { sessionCommand } from '../sessions/target';
import { showBriefly } from '../workbench/messages';
import type { QrCodes } from './qr-code';

export function registerLinkCommands(mirror: SessionMirror, qrCodes: QrCodes): vscode.Disposable[] {
  const withLink = (name: SessionCommand, act: (link: string, session: SessionView) => unknown): vscode.Disposable =>
    sessionCommand(mirror, name, (session) => {
      if (!session.link)
        throw new BelayError(session.error ?? `“${session.name}” has no link yet. Wait until it is ready.`);
      return act(session.link, session);
    });

  return [
    withLink('openInClaude', (link) => vscode.env.openExternal(vscode.Uri.parse(link))),
    withLink('showQrCode', (_link, { id }) => qrCodes.show(id)),
    withLink('copyLink', async (link) => {
      await vscode.env.clipboard.writeText(link);
      showBriefly('Link copied. Treat it like a password.');
    }),
  ];
}
