// Finding the session that a command is meant for.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { startsWithFolder } from '../settings/settings';
import { themeIcon } from '../tree/items';
import { describeSession, sessionIcon } from '../tree/status';
import { command, inform, withoutIcons } from '../workbench/messages';
import { APPLIES, type SessionCommand } from './applies';

/** A command gets an id from a panel, a node from the tree, a URI from a tab's title bar, and nothing from the palette. */
export type Target = string | { session?: SessionView; folder?: string } | undefined;

export function idOf(target: Target): string | undefined {
  return typeof target === 'string' ? target : target?.session?.id;
}

/** Registers a command that acts on one session. From the palette it asks which, of those that it applies to. */
export function sessionCommand(
  mirror: SessionMirror,
  name: SessionCommand,
  act: (session: SessionView) => unknown,
): vscode.Disposable {
  const applies = (session: SessionView): boolean => APPLIES[name](session, startsWithFolder(session));
  return command(`belay.${name}`, async (target: Target) => {
    const wanted = idOf(target);
    const sessions = await mirror.list();
    const session =
      wanted === undefined
        ? await pickSession(sessions.filter(applies))
        : sessions.find((other) => other.id === wanted);
    if (session) await act(session);
    else if (wanted !== undefined) throw new BelayError(`There is no session ${wanted}. It may have been forgotten.`);
  });
}

export async function bridgeOf(mirror: SessionMirror, folder: string): Promise<SessionView | undefined> {
  return (await mirror.list()).find((session) => session.kind === 'server' && session.folder === folder);
}

export async function pickSession(sessions: SessionView[]): Promise<SessionView | undefined> {
  if (sessions.length === 0) {
    inform('There is no session that this applies to.');
    return undefined;
  }
  const items = sessions.toReversed().map((session) => ({
    label: withoutIcons(session.name),
    description: withoutIcons(`${basename(session.folder)} · ${describeSession(session, Date.now())}`),
    iconPath: themeIcon(sessionIcon(session, Date.now())),
    session,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which session?', matchOnDescription: true }))
    ?.session;
}
