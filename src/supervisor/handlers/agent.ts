// How a handler reaches the `claude` of a Direct Session, which may have to be started first.
import { BelayError } from '../../protocol/errors';
import type { ControlName, ControlRequest, ControlResponses } from '../claude/control';
import type { Agent } from '../kinds/driver';
import { isArriving } from '../policies/move';
import { wakesOnMessage } from '../policies/sleep';
import { untilArrived } from '../sessions/moves';
import { notRunning } from '../sessions/operations';
import type { Session } from '../sessions/session';
import { wake } from '../sessions/sleep';
import { restoreWorktree } from '../sessions/worktrees';
import type { HandlerContext } from './context';

/** Wakes a session that is asleep. One with unfinished work would start a turn, so only a message wakes that. */
export async function wakeAgent(context: HandlerContext, id: string, forMessage = false): Promise<Agent> {
  const { peer, registry } = context;
  const session = registry.find(id);
  await session.known();
  if (forMessage && wakesOnMessage(session)) await restoreWorktree(registry, session, peer);
  const agent = await session.exclusively(async (transaction) => {
    if (forMessage && isArriving(session)) return undefined;
    const wakes = wakesOnMessage(session) && (forMessage || session.record.outcome?.next.is === 'message');
    if (wakes) await wake(session, transaction, peer, registry.peers);
    return agentOf(session);
  });
  return agent ?? untilArrived(session).then(() => wakeAgent(context, id, forMessage));
}

export async function askAgent<Name extends ControlName>(
  context: HandlerContext,
  id: string,
  request: ControlRequest<Name>,
): Promise<ControlResponses[Name]> {
  return (await wakeAgent(context, id)).ask(request);
}

export function agentOf(session: Session): Agent {
  if (!session.can.takeMessages) {
    throw new BelayError(
      `Session ${session.id} is of kind ${session.record.kind}; only a Direct Session takes this. Open it instead.`,
    );
  }
  return session.watcher?.agent ?? notRunning(session);
}
