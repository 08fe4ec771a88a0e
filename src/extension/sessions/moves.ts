// Hand-off between the panel, a terminal and the phone.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { moved, sessionWhen } from '../../client/waiting';
import { isInTurn } from '../../common/kinds';
import { oneLine, plural } from '../../common/text';
import { hasCode } from '../../protocol/errors';
import { CancelMove, MoveSession, type MoveTarget } from '../../protocol/moves';
import type { SessionView } from '../../protocol/session';
import { StopSession } from '../../protocol/sessions';
import type { QrCodes } from '../bridges/qr-code';
import type { Node } from '../tree/rows';
import { command, confirm, inform, showError, withProgress } from '../workbench/messages';
import { rowCommand } from '../workbench/row-view';
import { requireTrust } from '../workbench/trust';
import { withAgreements, type Agreements } from './agreements';
import { APPLIES } from './applies';
import { startSession } from './start';
import { sessionCommand } from './target';
import type { Views } from './views';

const WAIT = 'When the Turn Ends';
const INTERRUPT = 'Interrupt and Move Now';
const TASK_LENGTH = 80;

export function registerMoveCommands(
  client: Client,
  mirror: SessionMirror,
  views: Views,
  qrCodes: QrCodes,
): vscode.Disposable[] {
  /** False when the user declines what the target needs. */
  const request = async ({ id, cwd }: SessionView, to: MoveTarget, interrupt = false): Promise<boolean> => {
    const attempt = ({ trust }: Agreements): Promise<unknown> =>
      withProgress(client.call(MoveSession, { id, to, interrupt, trust }));
    return (await withAgreements(cwd, attempt, to)) !== undefined;
  };

  const moveTo = (to: MoveTarget) => async (session: SessionView) => {
    requireTrust();
    if (!(await confirmEndingTasks([session]))) return;
    const question = `“${session.name}” is in the middle of a turn. When should it move?`;
    const options = { modal: true, detail: 'Any background tasks end when it moves.' };
    const when = isInTurn(session)
      ? await vscode.window.showInformationMessage(question, options, WAIT, INTERRUPT)
      : WAIT;
    if (!when || !(await request(session, to, when === INTERRUPT))) return;
    // Show the session before the move is over, since a starting `claude` may have a question.
    const isThere = ({ kind, live }: SessionView): boolean => kind === to && live;
    const starting = await sessionWhen(client, session.id, (now) => isThere(now) || now.movingTo === null);
    if (isThere(starting)) views.open(starting);
    const arrived = await moved(client, session.id, to).catch(ignoreCancelled);
    if (arrived?.link) qrCodes.show(arrived.id);
  };

  return [
    sessionCommand(mirror, 'continueHere', moveTo('direct')),
    sessionCommand(mirror, 'continueInTerminal', moveTo('terminal')),
    sessionCommand(mirror, 'continueOnPhone', moveTo('interactive')),
    sessionCommand(mirror, 'cancelMove', ({ id }) => client.deliver(CancelMove, { id })),

    command('belay.continueAllOnPhone', async () => {
      requireTrust();
      const sessions = (await mirror.list()).filter(
        (session) => APPLIES.continueOnPhone(session) && (session.live || session.status === 'asleep'),
      );
      if (sessions.length === 0) return inform('There is no running session to move to your phone.');
      if (!(await confirmOpenPrompts(sessions)) || !(await confirmEndingTasks(sessions))) return;
      let moving = 0;
      const declined = new Set<string>();
      for (const session of sessions) {
        if (declined.has(session.cwd)) continue;
        // A session that cannot move does not stop the others. The editor shows equal messages once.
        const agreed = await request(session, 'interactive').catch(showError);
        if (agreed === false) declined.add(session.cwd);
        if (!agreed) continue;
        moving++;
        moved(client, session.id, 'interactive').catch(ignoreCancelled).catch(showError);
      }
      const message = `${plural(moving, 'session')} will be in the Claude app, each when its turn ends. You can close this window.`;
      if (moving > 0) inform(message);
    }),

    rowCommand('belay.continueConversationHere', async (node: Extract<Node, { is: 'conversation' }>) => {
      requireTrust();
      const detail =
        'The bridge runs this conversation, and it can be in only one place. Stopping the bridge ends its other conversations too.';
      if (!(await confirm(`Stop the bridge “${node.session.name}” and continue here?`, detail, 'Stop and Continue')))
        return;
      await withProgress(client.call(StopSession, { id: node.session.id }));
      const { cwd: folder, conversationId: resume } = node.conversation;
      await startSession(client, views, { folder, kind: 'direct', resume });
    }),
  ];
}

function ignoreCancelled(error: unknown): undefined {
  if (!hasCode(error, 'called-off')) throw error;
}

/** Background tasks end with the `claude` that started them. */
async function confirmEndingTasks(sessions: SessionView[]): Promise<boolean> {
  const tasks = sessions.flatMap(({ name, backgroundTasks }) =>
    backgroundTasks.map((task) => `${name}: ${oneLine(task, TASK_LENGTH)}`),
  );
  if (tasks.length === 0) return true;
  return confirm(`Moving ends ${plural(tasks.length, 'background task')}.`, tasks.join('\n'), 'Move Anyway');
}

/** A session with an open prompt would wait here, out of the phone's reach. False when the user stays to answer. */
async function confirmOpenPrompts(sessions: SessionView[]): Promise<boolean> {
  const count = sessions.flatMap(({ prompts }) => prompts).length;
  if (count === 0) return true;
  await vscode.commands.executeCommand('belay.inbox.focus');
  const detail =
    'They are listed under “Needs you”. A session moves only when its turn ends, so answer them before you leave.';
  const question = `${plural(count, 'prompt')} still ${count === 1 ? 'needs' : 'need'} an answer.`;
  return confirm(question, detail, 'Move Each When It Is Done');
}
