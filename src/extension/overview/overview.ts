// "While You Were Away": one page with what has finished, failed, waits or asks.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { describePlanLimits, newestPlanLimits } from '../../common/turn-words';
import { MarkSeen } from '../../protocol/attention';
import { command } from '../workbench/messages';
import { staticPage } from '../workbench/page';
import { everyHalfMinute } from '../workbench/row-view';
import { entriesOf } from './entries';
import { bodyOf, COMMANDS, STYLE } from './page';

export function registerOverview(client: Client, mirror: SessionMirror, extensionUri: vscode.Uri): vscode.Disposable {
  let panel: vscode.WebviewPanel | undefined;
  let shown: string | undefined;
  const render = (): void => {
    if (!panel || mirror.state.is !== 'connected') return;
    const [sessions, now] = [[...mirror.sessions.values()], Date.now()];
    const body = bodyOf(entriesOf(sessions, now), describePlanLimits(newestPlanLimits(sessions), now));
    if (body !== shown) panel.webview.html = staticPage(STYLE, (shown = body));
  };

  return vscode.Disposable.from(
    command('belay.overview', async () => {
      await mirror.list();
      if (panel) return panel.reveal();
      const options = { localResourceRoots: [], enableCommandUris: COMMANDS, enableFindWidget: true };
      panel = vscode.window.createWebviewPanel(
        'belay.overview',
        'While You Were Away',
        vscode.ViewColumn.Active,
        options,
      );
      panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
      panel.onDidDispose(() => (panel = shown = undefined));
      render();
    }),
    command('belay.markAllSeen', async () => {
      for (const { id, attention } of await mirror.list())
        if (attention && attention.about !== 'needs_input') await client.deliver(MarkSeen, { id, at: attention.at });
    }),
    mirror.onChange(render),
    everyHalfMinute(render),
    new vscode.Disposable(() => void panel?.dispose()),
  );
}
