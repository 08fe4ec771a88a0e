// How a handler reaches the `claude` of a Direct Session, which may have to be started first.
import { BelayError } from '../../protocol/errors';
import type { ControlName, ControlRequest, ControlResponses } from '../claude/control';
import type { Agent } from '../kinds/driver';
import { isArriving } from '../policies/move';
import { wakesOnMessage, wakesToAnswer } from '../policies/sleep';
import { untilArrived } from '../sessions/moves';
import { notRunning } from '../sessions/operations';
import type { Session } from '../sessions/session';
import { wake } from '../sessions/sleep';
import { restoreWorktree } from '../sessions/worktrees';
import type { HandlerContext } from './context';

/**
 * Starts a session that has ended. Only a message starts one with unfinished work, since that begins a turn. A message
 * does not start one that was stopped: a script that sends to it must learn that.
 */
export async function wakeAgent(context: HandlerContext, id: string, forMessage = false): Promise<Agent> {
  const { peer, registry } = context;
  const session = registry.find(id);
  await session.known();
  if (forMessage && wakesOnMessage(session)) await restoreWorktree(registry, session, peer);
  const agent = await session.exclusively(async (transaction) => {
    if (forMessage && isArriving(session)) return undefined;
    if ((forMessage ? wakesOnMessage : wakesToAnswer)(session)) await wake(session, transaction, peer, registry.peers);
    return agentOf(session);
  });
  return agent ?? untilArrived(session).then(() => wakeAgent(context, id, forMessage));
}

/** For what concerns only a process that is running, and so starts none. */
export async function runningAgent({ registry }: HandlerContext, id: string): Promise<Agent> {
  const session = registry.find(id);
  await session.running();
  return agentOf(session);
}

/** For taking work back. Undefined when the session has ended with none left. */
export async function agentAtWork({ registry }: HandlerContext, id: string): Promise<Agent | undefined> {
  const session = registry.find(id);
  await session.running();
  return session.ended && wakesToAnswer(session) ? undefined : agentOf(session);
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
