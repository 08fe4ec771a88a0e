import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Client } from '../client/client';
import { install, type Installation } from '../client/install';
import { SessionMirror } from '../client/mirror';
import { Home } from '../system/state/home';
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
import { introduce, readSetting, warnOfInvalidSettings } from './settings';
import { registerStatusBar } from './status-bar';
import { registerTree } from './tree/tree';
import { checkRequest } from './trust';
import { Views } from './views';

/** Waits for nothing, and forks nothing while no session is on record and the view is closed. */
export function activate(extension: vscode.ExtensionContext): void {
  const home = Home.locate();
  const options = {
    home,
    bundles: join(extension.extensionPath, 'dist'),
    introduce,
    checkRequest,
    get nodePath() {
      return readSetting('nodePath');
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
  const applySettings = (change: vscode.ConfigurationChangeEvent): void => {
    if (!change.affectsConfiguration('belay')) return;
    warnOfInvalidSettings(change);
    // A setting may be what kept this window from connecting.
    if (mirror.state.is === 'failed') return mirror.start();
    if (change.affectsConfiguration('belay.nodePath')) repair(options);
    client.reintroduce().catch(showError);
  };

  extension.subscriptions.push(
    client,
    // First, so that the supervisor knows before a bridge that starts with its folder asks to.
    vscode.workspace.onDidGrantWorkspaceTrust(() => client.reintroduce().catch(showError)),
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
    vscode.workspace.onDidChangeConfiguration(applySettings),
  );
  setImmediate(() => {
    warnOfInvalidSettings();
    lookForSessions();
    if (mirror.state.is === 'off') repair(options);
  });
}

/** Records the Node that Belay runs on, which an update of the editor moves. It sets up no machine that is unused. */
function repair(installation: Installation): void {
  try {
    if (existsSync(installation.home.launcher)) install(installation);
  } catch (error) {
    showError(error);
  }
}
