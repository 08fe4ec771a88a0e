// Hand-off between the panel, a terminal and the phone.
import * as vscode from 'vscode';
import { moved } from '../../client/waiting';
import { plural } from '../../common/text';
import { hasCode } from '../../protocol/errors';
import { CancelMove, MoveSession, type MoveTarget } from '../../protocol/fleet';
import type { SessionView } from '../../protocol/session';
import { StopSession } from '../../protocol/sessions';
import type { Context } from '../context';
import { command, confirm, rowCommand, showError, withProgress } from '../messages';
import { showQrCode } from '../qr-code';
import type { Node } from '../tree/rows';
import type { Views } from '../views';
import { requireTrust } from '../workspace';
import { startSession, withAgreements } from './start';
import { currentSessions, sessionCommand } from './target';

const WAIT = 'When the Turn Ends';
const INTERRUPT = 'Interrupt and Move Now';

const COMMANDS: Record<MoveTarget, string> = {
  direct: 'belay.continueHere',
  terminal: 'belay.continueInTerminal',
  interactive: 'belay.continueOnPhone',
};

export function registerMoveCommands(context: Context, views: Views): vscode.Disposable[] {
  const { client } = context;
  const canMove =
    (to: string) =>
    ({ kind }: SessionView) =>
      kind !== to && kind !== 'server';

  /** False when the user declines what the target needs. */
  const request = async ({ id, cwd }: SessionView, to: MoveTarget, interrupt = false): Promise<boolean> =>
    (await withAgreements(cwd, ({ trust }) => withProgress(client.call(MoveSession, { id, to, interrupt, trust })))) !==
    undefined;

  const move = async (session: SessionView, to: MoveTarget): Promise<void> => {
    requireTrust();
    const busy = session.status === 'working' || session.status === 'needs_input';
    const question = `“${session.name}” is in the middle of a turn. When should it move?`;
    const when = busy ? await vscode.window.showInformationMessage(question, { modal: true }, WAIT, INTERRUPT) : WAIT;
    if (!when || !(await request(session, to, when === INTERRUPT))) return;
    const arrived = await moved(client, session.id, to).catch(unlessCalledOff);
    if (!arrived) return;
    views.open(arrived);
    if (arrived.link) showQrCode(context, arrived.id);
  };

  return [
    ...Object.entries(COMMANDS).map(([to, id]) =>
      sessionCommand(context, id, canMove(to), (session) => move(session, to as MoveTarget)),
    ),
    sessionCommand(
      context,
      'belay.cancelMove',
      ({ movingTo }) => movingTo !== null,
      ({ id }) => client.deliver(CancelMove, { id }),
    ),

    command('belay.continueAllOnPhone', async () => {
      requireTrust();
      context.mirror.start();
      const sessions = (await currentSessions(context)).filter(
        (session) => canMove('interactive')(session) && (session.live || session.status === 'asleep'),
      );
      if (sessions.length === 0)
        return void vscode.window.showInformationMessage('There is no running session to move to your phone.');
      if (!(await promptsAreShown(sessions))) return;
      let moving = 0;
      const declined = new Set<string>();
      for (const session of sessions) {
        if (declined.has(session.cwd)) continue;
        // One that cannot move holds up no other. The editor shows equal messages once.
        const agreed = await request(session, 'interactive').catch(showError);
        if (agreed === false) declined.add(session.cwd);
        if (!agreed) continue;
        moving++;
        moved(client, session.id, 'interactive').catch(unlessCalledOff).catch(showError);
      }
      const news = `${plural(moving, 'session')} will be in the Claude app, each when its turn ends. You can close this window.`;
      if (moving > 0) void vscode.window.showInformationMessage(news);
    }),

    rowCommand('belay.continueConversationHere', async (node: Extract<Node, { is: 'conversation' }>) => {
      requireTrust();
      const detail =
        'The bridge runs this conversation, and it can be in only one place. Stopping the bridge ends its other conversations too.';
      if (!(await confirm(`Stop the bridge “${node.session.name}” and continue here?`, detail, 'Stop and Continue')))
        return;
      await withProgress(client.call(StopSession, { id: node.session.id }));
      const { cwd: folder, conversationId: resume } = node.conversation;
      await startSession(context, views, { folder, kind: 'direct', resume });
    }),
  ];
}

function unlessCalledOff(error: unknown): undefined {
  if (!hasCode(error, 'called-off')) throw error;
}

/** A session with an open prompt would wait here, out of the phone's reach. False when the user stays to answer. */
async function promptsAreShown(sessions: SessionView[]): Promise<boolean> {
  const count = sessions.flatMap(({ prompts }) => prompts).length;
  if (count === 0) return true;
  await vscode.commands.executeCommand('belay.inbox.focus');
  const detail =
    'They are listed under “Needs you”. A session moves only when its turn ends, so answer them before you leave.';
  return confirm(
    `${plural(count, 'prompt')} still ${count === 1 ? 'needs' : 'need'} an answer.`,
    detail,
    'Move Each When It Is Done',
  );
}
