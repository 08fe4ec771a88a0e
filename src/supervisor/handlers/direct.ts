import { checkMessageSize } from '../../common/messages';
import type { Image } from '../../protocol/conversation';
import * as requests from '../../protocol/direct';
import { BelayError } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';
import { contentOf, messageInput } from '../claude/stream';
import { DirectWatcher } from '../kinds/direct/watcher';
import { checkMode } from '../sessions/launch';
import { notRunning, running } from '../sessions/operations';
import type { Session } from '../sessions/session';
import { wakesOnMessage } from '../sessions/view';
import type { HandlerContext } from './context';

export function serveDirect({ peer, registry }: HandlerContext): void {
  const { link } = peer;

  /** Whoever sends the message, it must not move the conversation to another account. */
  const wakingEnvironment = (session: Session): Environment => {
    const environment = session.environment ?? registry.restarts.borrow(session);
    if (environment) return environment;
    throw new BelayError('This session ran under another account than yours. Resume it first, which uses yours.');
  };

  /** The running agent. A session that would wake for a message wakes for this too, unless that would start a turn. */
  const agentOf = async (id: string, forMessage = false): Promise<DirectWatcher> => {
    const session = registry.find(id);
    await session.known();
    return session.exclusively(async () => {
      const wakes = forMessage ? wakesOnMessage(session.record) : session.record.outcome?.next.is === 'message';
      if (wakes && session.phase.is === 'ended') await session.launch(wakingEnvironment(session), { deaths: 0 });
      return liveAgent(session);
    });
  };

  /** For what a panel asks by itself, which is no reason to wake. */
  const awakeAgentOf = async (id: string): Promise<DirectWatcher> => {
    await running(registry.find(id));
    return liveAgent(registry.find(id));
  };

  link.handle(requests.SendMessage, async ({ id, messageId, text, images }) => {
    checkMessage(text, images);
    const session = registry.find(id);
    const repeated = (): boolean => session.record.messageIds.includes(messageId);
    if (repeated()) return;
    const agent = await agentOf(id, true);
    // The run that had it may have been found dead only now.
    if (!repeated()) await agent.send(messageInput(messageId, contentOf(text, images)));
  });

  link.handle(requests.WithdrawMessage, async ({ id, messageId }) => {
    const response = await (await agentOf(id)).ask({ subtype: 'cancel_async_message', message_uuid: messageId });
    return (response as { cancelled?: boolean }).cancelled === true;
  });

  link.handle(requests.InterruptAndWithdraw, async ({ id }) => {
    const agent = await agentOf(id);
    const { cancelled = [] } = (await agent.ask({ subtype: 'interrupt', cancel_queued: true })) as {
      cancelled?: string[];
    };
    return agent.takeWithdrawn(cancelled);
  });

  link.handle(requests.SetModel, async ({ id, model }) => {
    const agent = await agentOf(id);
    await agent.ask({ subtype: 'set_model', model });
    await registry.find(id).update({ model });
    agent.publish();
  });

  link.handle(requests.SetPermissionMode, async ({ id, mode, confirmed }) => {
    const session = registry.find(id);
    const bypassConfirmed = session.record.bypassConfirmed || (mode === 'bypassPermissions' && confirmed === true);
    checkMode(registry.services.store.settings, mode, bypassConfirmed);
    if (session.phase.is !== 'ended') await (await agentOf(id)).ask({ subtype: 'set_permission_mode', mode });
    await session.update({ permissionMode: mode, bypassConfirmed });
  });

  link.handle(requests.GetCatalog, async ({ id }) => {
    const { commands = [], models = [] } = await (await agentOf(id)).initialize();
    return { commands, models };
  });

  link.handle(requests.SuggestFiles, async ({ id, query }) => {
    const response = await (await agentOf(id)).ask({ subtype: 'file_suggestions', query });
    return (response as { suggestions?: { path: string }[] }).suggestions?.map(({ path }) => path) ?? [];
  });

  link.handle(requests.GetContextUsage, async ({ id }) => {
    const response = await (await awakeAgentOf(id)).ask({ subtype: 'get_context_usage', detail: 'summary' });
    const { totalTokens, maxTokens } = response as { totalTokens: number; maxTokens: number };
    return { tokens: totalTokens, maxTokens };
  });

  link.handle(requests.StopTask, async ({ id, taskId }) => {
    await (await agentOf(id)).ask({ subtype: 'stop_task', task_id: taskId });
  });

  link.handle(requests.RewindFiles, async ({ id, messageId, dryRun }) => {
    const agent = await agentOf(id);
    return (await agent.ask({
      subtype: 'rewind_files',
      user_message_id: messageId,
      dry_run: dryRun,
    })) as requests.Rewind;
  });
}

function liveAgent(session: Session): DirectWatcher {
  if (session.record.kind !== 'direct') {
    throw new BelayError(
      `Session ${session.id} is of kind ${session.record.kind}; only a Direct Session takes this. Open it instead.`,
    );
  }
  if (session.phase.is !== 'live' || !(session.phase.watcher instanceof DirectWatcher)) throw notRunning(session);
  return session.phase.watcher;
}

function checkMessage(text: string, images: Image[] = []): void {
  if (!text.trim() && images.length === 0) throw new BelayError('The message is empty. Write something to send.');
  checkMessageSize(images.reduce((sum, { data }) => sum + data.length, Buffer.byteLength(text)));
}
