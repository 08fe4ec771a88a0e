import { isInTurn } from '../../common/kinds';
import { checkMessageSize } from '../../common/messages';
import type { Image } from '../../protocol/conversation';
import * as requests from '../../protocol/direct';
import { BelayError } from '../../protocol/errors';
import { attachmentsFor } from '../claude/mentions';
import { contentOf, messageInput } from '../claude/stream';
import { interrupt } from '../sessions/operations';
import { checkMode, withChosenMode } from '../sessions/permission-mode';
import { agentOf, askAgent, wakeAgent } from './agent';
import type { HandlerContext } from './context';

export function serveDirect(context: HandlerContext): void {
  const { peer, registry } = context;
  const { link } = peer;

  link.handle(requests.SendMessage, async ({ id, messageId, text, images }) => {
    checkMessage(text, images);
    const session = registry.find(id);
    const repeated = (): boolean => session.record.messageIds.includes(messageId);
    if (repeated()) return;
    const agent = await wakeAgent(context, id, true);
    const mayBeQueued = isInTurn(session.activity);
    const attachments = await attachmentsFor(text, mayBeQueued, (request) => agent.ask(request));
    // The run that had it may have been found dead only now.
    if (!repeated()) await agent.send(messageInput(messageId, contentOf(text, images, attachments)));
  });

  link.handle(requests.WithdrawMessage, async ({ id, messageId }) => {
    return (
      (await askAgent(context, id, { subtype: 'cancel_async_message', message_uuid: messageId })).cancelled === true
    );
  });

  link.handle(requests.InterruptAndWithdraw, async ({ id }) => {
    return (
      (await interrupt(registry.find(id), async () => (await wakeAgent(context, id)).interruptAndWithdraw())) ?? []
    );
  });

  link.handle(requests.SetModel, async ({ id, model }) => {
    await askAgent(context, id, { subtype: 'set_model', model });
  });

  link.handle(requests.SetPermissionMode, async ({ id, mode, confirmed }) => {
    const session = registry.find(id);
    checkMode(registry.services.store.settings, mode, withChosenMode(session.record, mode, confirmed).bypassConfirmed);
    if (!session.ended) await askAgent(context, id, { subtype: 'set_permission_mode', mode });
    await session.update((record) => withChosenMode(record, mode, confirmed));
  });

  link.handle(requests.GetCatalog, async ({ id }) => {
    const { commands = [], models = [] } = await askAgent(context, id, { subtype: 'initialize' });
    return { commands, models };
  });

  link.handle(requests.SuggestFiles, async ({ id, query }) => {
    const { suggestions = [] } = await askAgent(context, id, { subtype: 'file_suggestions', query });
    return suggestions.map(({ path }) => path);
  });

  // A panel asks for this by itself, so it wakes nothing.
  link.handle(requests.GetContextUsage, async ({ id }) => {
    const session = registry.find(id);
    await session.running();
    const { totalTokens, maxTokens } = await agentOf(session).ask({ subtype: 'get_context_usage', detail: 'summary' });
    return { tokens: totalTokens, maxTokens };
  });

  link.handle(requests.StopTask, async ({ id, taskId }) => {
    await askAgent(context, id, { subtype: 'stop_task', task_id: taskId });
  });

  link.handle(requests.RewindFiles, ({ id, messageId, dryRun }) =>
    askAgent(context, id, { subtype: 'rewind_files', user_message_id: messageId, dry_run: dryRun }),
  );
}

function checkMessage(text: string, images: Image[] = []): void {
  if (!text.trim() && images.length === 0) throw new BelayError('The message is empty. Write something to send.');
  checkMessageSize(images.reduce((sum, { data }) => sum + data.length, Buffer.byteLength(text)));
}
