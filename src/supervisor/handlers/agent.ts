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

/** Starts a session that is asleep or has unfinished work, but not one that was stopped: a script must learn of that. */
export async function agentForMessage(context: HandlerContext, id: string): Promise<Agent> {
  const { peer, registry } = context;
  const session = registry.find(id);
  await session.known();
  if (wakesOnMessage(session)) await restoreWorktree(registry, session, peer);
  const agent = await session.exclusively(async (transaction) => {
    if (isArriving(session)) return undefined;
    if (wakesOnMessage(session)) await wake(session, transaction, peer, registry.peers);
    return agentOf(session);
  });
  return agent ?? untilArrived(session).then(() => agentForMessage(context, id));
}

/** Starts a session that is asleep or stopped, but not one with unfinished work, which would begin a turn. */
export async function wakeAgent({ peer, registry }: HandlerContext, id: string): Promise<Agent> {
  const session = registry.find(id);
  await session.known();
  return session.exclusively(async (transaction) => {
    if (wakesToAnswer(session)) await wake(session, transaction, peer, registry.peers);
    return agentOf(session);
  });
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
