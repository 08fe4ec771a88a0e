import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { WatchSessions } from '../../protocol/sessions';
import { APPLIES, type SessionCommand } from '../applies';
import type { Context } from '../context';
import { command, withoutIcons } from '../messages';
import { startsWithFolder } from '../settings';
import { iconOf } from '../tree/items';
import { describeSession } from '../tree/rows';

/** A command gets an id from a panel, a node from the tree, and nothing from the palette. */
type Target = string | { session?: SessionView } | undefined;

/** Registers a command that acts on one session. From the palette it asks which, of those that it applies to. */
export function sessionCommand(
  context: Context,
  name: SessionCommand,
  act: (session: SessionView) => unknown,
): vscode.Disposable {
  const applies = (session: SessionView): boolean => APPLIES[name](session, startsWithFolder(session));
  return command(`belay.${name}`, async (target: Target) => {
    const wanted = typeof target === 'string' ? target : target?.session?.id;
    const sessions = await currentSessions(context);
    const session =
      wanted === undefined ? await pick(sessions.filter(applies)) : sessions.find((other) => other.id === wanted);
    if (session) await act(session);
    else if (wanted !== undefined) throw new BelayError(`There is no session ${wanted}. It may have been forgotten.`);
  });
}

/** Only for what the user asked for, since it sets Belay up on this machine if need be. */
export async function currentSessions({ client, mirror }: Context): Promise<SessionView[]> {
  mirror.start();
  return mirror.state.is === 'connected'
    ? [...mirror.sessions.values()]
    : (await client.deliver(WatchSessions, {})).changed;
}

async function pick(sessions: SessionView[]): Promise<SessionView | undefined> {
  if (sessions.length === 0) {
    void vscode.window.showInformationMessage('There is no session that this applies to.');
    return undefined;
  }
  const items = sessions.toReversed().map((session) => ({
    label: withoutIcons(session.name),
    description: withoutIcons(`${describeSession(session)} · ${basename(session.folder)}`),
    iconPath: iconOf(session.status),
    session,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which session?', matchOnDescription: true }))
    ?.session;
}
