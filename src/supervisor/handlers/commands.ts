import { resolve } from 'node:path';
import { checkMessageSize } from '../../common/messages';
import { BelayError } from '../../protocol/errors';
import * as requests from '../../protocol/slash-commands';
import { isWithin, realPath } from '../../system/paths';
import { homeOf } from '../claude/environment';
import { hooksReport, memoryReport, permissionsReport, statusReport } from '../claude/reports';
import { checkFolder } from '../sessions/launch';
import { askAgent, wakeAgent } from './agent';
import type { HandlerContext } from './context';

export function serveCommands(context: HandlerContext): void {
  const { peer, registry } = context;
  const { link } = peer;
  const { launcher } = registry.services.home;

  link.handle(requests.ListMcpServers, async ({ id }) => {
    const { mcpServers } = await askAgent(context, id, { subtype: 'mcp_status' });
    return mcpServers
      .filter(
        ({ config }) => !(config && 'command' in config && [config.command, config.args].flat().includes(launcher)),
      )
      .map(({ name, status, error, scope, tools = [] }) => ({ name, status, error, scope, tools: tools.length }));
  });

  link.handle(requests.ChangeMcpServer, async ({ id, name: serverName, change }) => {
    const agent = await wakeAgent(context, id);
    await (change === 'reconnect'
      ? agent.ask({ subtype: 'mcp_reconnect', serverName }, requests.SLOW_ANSWER_MS)
      : agent.ask({ subtype: 'mcp_toggle', serverName, enabled: change === 'enable' }, requests.SLOW_ANSWER_MS));
  });

  link.handle(requests.AskSideQuestion, async ({ id, question, history }) => {
    const request = { subtype: 'side_question', question, history } as const;
    checkMessageSize(Buffer.byteLength(JSON.stringify(request)));
    const { response, synthetic } = await (await wakeAgent(context, id)).ask(request, requests.SLOW_ANSWER_MS);
    if (!response || synthetic) throw new BelayError(`Claude gave no answer. ${response ?? 'Ask again.'}`);
    return response;
  });

  link.handle(requests.ReadPlan, async ({ id }) => {
    const { path, content } = await askAgent(context, id, { subtype: 'get_plan' });
    return path && content ? { path, text: content } : null;
  });

  link.handle(requests.GetReport, async ({ id, topic }) => {
    const agent = await wakeAgent(context, id);
    const { record } = registry.find(id);
    switch (topic) {
      case 'permissions':
        return permissionsReport(await agent.ask({ subtype: 'list_permission_rules' }), record);
      case 'hooks':
        return hooksReport(await agent.ask({ subtype: 'get_hooks_listing' }), record, launcher);
      case 'memory':
        return memoryReport(await agent.ask({ subtype: 'get_context_usage', detail: 'summary' }));
      case 'status':
        return statusReport(await agent.ask({ subtype: 'get_status' }));
    }
  });

  /** The record is for later runs. The one that is live gets the whole list, which replaces the one that it had. */
  const changeFolders = async (id: string, change: (folders: readonly string[]) => string[]): Promise<void> => {
    const agent = await wakeAgent(context, id);
    const session = registry.find(id);
    await session.update(({ addedDirs = [] }) => ({ addedDirs: change(addedDirs) }));
    const permissions = { additionalDirectories: session.record.addedDirs };
    await agent.ask({ subtype: 'apply_flag_settings', settings: { permissions } });
  };

  link.handle(requests.AddFolder, async ({ id, path }) => {
    const { cwd } = registry.find(id).record;
    const typed = path.replace(/^~(?=$|[\\/])/, () => homeOf(peer.environment));
    const folder = realPath(resolve(cwd, typed));
    checkFolder(folder);
    if (!isWithin(cwd, folder)) await changeFolders(id, (folders) => [...new Set([...folders, folder])]);
    return folder;
  });

  link.handle(requests.RemoveFolder, ({ id, path }) =>
    changeFolders(id, (folders) => folders.filter((folder) => folder !== path)),
  );
}
