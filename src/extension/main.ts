import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Client } from '../client/client';
import { install, type Installation } from '../client/install';
import { SessionMirror } from '../client/mirror';
import { Home } from '../ipc/home';
import { registerBridgeCommands } from './commands/bridges';
import { registerMachineCommands } from './commands/machine';
import { registerMoveCommands } from './commands/moves';
import { registerRunCommands } from './commands/run';
import { registerSessionCommands } from './commands/sessions';
import type { Context } from './context';
import { registerInbox } from './inbox/inbox';
import { showError } from './messages';
import { registerNotifications } from './notifications';
import { rememberUse } from './removal';
import { introduce, setting } from './settings';
import { registerStatusBar } from './status-bar';
import { registerTree } from './tree/tree';
import { Views } from './views';

/** Waits for nothing, and forks nothing while no session is on record and the view is closed. */
export function activate(extension: vscode.ExtensionContext): void {
  const home = Home.locate();
  const options = {
    home,
    bundles: join(extension.extensionPath, 'dist'),
    introduce,
    get nodePath() {
      return setting('nodePath', '');
    },
  };
  const client = new Client(options);
  const mirror = new SessionMirror(client);
  const context: Context = { extension, home, client, mirror };
  const views = new Views(context);
  // The `belay` command or another window may have started the first session since.
  const lookForSessions = (): void => {
    if (mirror.state.is === 'off' && home.hasSessions() && existsSync(home.launcher)) mirror.start();
  };

  extension.subscriptions.push(
    client,
    views,
    rememberUse(context),
    registerTree(context),
    registerInbox(context, views),
    registerNotifications(context, views),
    registerStatusBar(context),
    ...registerRunCommands(context, views),
    ...registerSessionCommands(context, views),
    ...registerBridgeCommands(context, views),
    ...registerMoveCommands(context, views),
    ...registerMachineCommands(context),
    vscode.window.onDidChangeWindowState(lookForSessions),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('belay')) client.reintroduce().catch(showError);
    }),
  );
  setImmediate(() => {
    lookForSessions();
    if (mirror.state.is === 'off' && existsSync(home.launcher)) repair(options);
  });
}

/** An update of the editor moves the Node that the `belay` command runs on, whether or not there are sessions. */
function repair(installation: Installation): void {
  try {
    install(installation);
  } catch (error) {
    showError(error);
  }
}
