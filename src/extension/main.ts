import { join } from 'node:path';
import * as vscode from 'vscode';
import { Client } from '../client/client';
import { SessionMirror } from '../client/mirror';
import { Home } from '../ipc/home';
import { registerBridgeCommands } from './commands/bridges';
import { registerRunCommand } from './commands/run';
import { registerSessionCommands } from './commands/sessions';
import type { Context } from './context';
import { showError } from './messages';
import { introduce, setting } from './settings';
import { registerStatusBar } from './status-bar';
import { registerTree } from './tree/tree';
import { Views } from './views';

/** Waits for nothing, and forks nothing while no session is on record and the view is closed. */
export function activate(extension: vscode.ExtensionContext): void {
  const home = Home.locate();
  const client = new Client({
    home,
    bundles: join(extension.extensionPath, 'dist'),
    introduce,
    get nodePath() {
      return setting('nodePath', '');
    },
  });
  const mirror = new SessionMirror(client);
  const context: Context = { extension, client, mirror };
  const views = new Views(context);
  // The `belay` command or another window may have started the first session since.
  const lookForSessions = (): void => {
    if (mirror.state.is === 'off' && home.hasSessions()) mirror.start();
  };

  extension.subscriptions.push(
    client,
    views,
    registerTree(context),
    registerStatusBar(context),
    registerRunCommand(context, views),
    ...registerSessionCommands(context, views),
    ...registerBridgeCommands(context, views),
    vscode.window.onDidChangeWindowState(lookForSessions),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('belay')) client.reintroduce().catch(showError);
    }),
  );
  lookForSessions();
}
