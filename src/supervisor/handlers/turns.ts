import { BelayError } from '../../protocol/errors';
import * as requests from '../../protocol/turns';
import { findCutIfSaved } from '../history/cut';
import { forkAtMessage } from '../sessions/create';
import { rewindConversation } from '../sessions/rewind';
import { restoreWorktree } from '../sessions/worktrees';
import { runningAgent } from './agent';
import type { HandlerContext } from './context';

export function serveTurns(context: HandlerContext): void {
  const { peer, registry } = context;
  const { link } = peer;

  link.handle(requests.PrepareEdit, async ({ id, messageId }) => {
    const cut = await findCutIfSaved(registry.find(id).record, messageId);
    return cut ? { messageIds: cut.messageIds, context: cut.context } : { messageIds: [] };
  });

  link.handle(requests.RewindConversation, async ({ id, messageId }) => {
    const session = registry.find(id);
    await session.known();
    await restoreWorktree(registry, session, peer);
    return rewindConversation(session, messageId, peer, registry);
  });

  link.handle(requests.ForkAtMessage, async ({ id, messageId, name }) => {
    return (await forkAtMessage(registry, registry.find(id), messageId, name, peer)).id;
  });

  link.handle(requests.ReadCommandOutput, async ({ id, callId }) => {
    return (await (await registry.find(id).running())?.agent?.tasks.readOutput(callId)) ?? null;
  });

  link.handle(requests.SendToBackground, async ({ id, callId }) => {
    const agent = await runningAgent(context, id);
    const { backgrounded } = await agent.ask({ subtype: 'background_tasks', tool_use_id: callId });
    if (backgrounded === false) throw new BelayError('That command has ended, or is in the background already.');
  });
}
