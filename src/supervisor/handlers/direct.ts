import { contextBlock, takesContext } from '../../common/editor-context';
import { isInTurn } from '../../common/kinds';
import { checkMessageSize } from '../../common/messages';
import type { Image, QueuedMessage } from '../../protocol/conversation';
import * as requests from '../../protocol/direct';
import { DEFAULT_EFFORT, SetEffort } from '../../protocol/effort';
import { BelayError } from '../../protocol/errors';
import { RunShellCommand } from '../../protocol/shell';
import { attachmentsFor } from '../claude/mentions';
import { shellAttachments, shellInput } from '../claude/shell';
import { contentOf, messageInput } from '../claude/stream';
import { interrupt } from '../sessions/operations';
import { checkMode, withChosenMode } from '../sessions/permission-mode';
import { agentAtWork, agentForMessage, agentOf, askAgent, runningAgent, wakeAgent } from './agent';
import type { HandlerContext } from './context';

export function serveDirect(context: HandlerContext): void {
  const { peer, registry } = context;
  const { link } = peer;

  link.handle(requests.SendMessage, async ({ id, messageId, text, images, context: inEditor }) => {
    checkMessage(text, images);
    const session = registry.find(id);
    const repeated = (): boolean => session.record.messageIds.includes(messageId);
    if (repeated()) return;
    const agent = await agentForMessage(context, id);
    const mayBeQueued = isInTurn(session.activity);
    const mentioned = await attachmentsFor(text, mayBeQueued, (request) => agent.ask(request));
    const shared = inEditor && takesContext(text) ? [contextBlock(inEditor)] : [];
    const underWay = agent.resultsUnderWay();
    const results = session.record.pendingResults?.filter((result) => !underWay.includes(result.id));
    const attachments = [...shellAttachments(text, results), ...shared, ...mentioned];
    // The run that had it may have been found dead only now.
    if (!repeated()) await agent.send(messageInput(messageId, contentOf(text, images, attachments)));
  });

  link.handle(requests.WithdrawMessage, async ({ id, messageId }) => {
    const agent = await agentAtWork(context, id);
    return (await agent?.ask({ subtype: 'cancel_async_message', message_uuid: messageId }))?.cancelled === true;
  });

  link.handle(requests.InterruptAndWithdraw, async ({ id }) => {
    const endTurn = async (): Promise<QueuedMessage[] | undefined> =>
      (await agentAtWork(context, id))?.interruptAndWithdraw();
    return (await interrupt(registry.find(id), endTurn)) ?? [];
  });

  link.handle(RunShellCommand, async ({ id, messageId, command }) => {
    if (!command.trim()) throw new BelayError('There is no command after the “!”. Write one to run.');
    checkMessageSize(Buffer.byteLength(command));
    const session = registry.find(id);
    await wakeAgent(context, id);
    // `claude` runs one at a time, and its result does not say which that was.
    await session.exclusively(async () => {
      const running = session.activity?.runningShell;
      if (session.record.messageIds.includes(messageId) || running === messageId) return;
      if (running) throw new BelayError('Your last command is still running. Wait for it, or interrupt it.');
      await agentOf(session).send(shellInput(messageId, command));
    });
  });

  link.handle(SetEffort, async ({ id, effort }) => {
    const effortLevel = effort === DEFAULT_EFFORT ? null : effort;
    await askAgent(context, id, { subtype: 'apply_flag_settings', settings: { effortLevel } });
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
    const agent = await runningAgent(context, id);
    const { totalTokens, maxTokens } = await agent.ask({ subtype: 'get_context_usage', detail: 'summary' });
    return { tokens: totalTokens, maxTokens };
  });

  link.handle(requests.StopTask, async ({ id, taskId }) => {
    await (await agentAtWork(context, id))?.ask({ subtype: 'stop_task', task_id: taskId });
  });

  link.handle(requests.RewindFiles, ({ id, messageId, dryRun }) =>
    askAgent(context, id, { subtype: 'rewind_files', user_message_id: messageId, dry_run: dryRun }),
  );
}

function checkMessage(text: string, images: Image[] = []): void {
  if (!text.trim() && images.length === 0) throw new BelayError('The message is empty. Write something to send.');
  checkMessageSize(images.reduce((sum, { data }) => sum + data.length, Buffer.byteLength(text)));
}
