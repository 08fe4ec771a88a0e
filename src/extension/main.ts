// Creates the parts of the extension, and gives each the few others that it uses.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { Client } from '../client/client';
import { install, type Installation } from '../client/install';
import { SessionMirror } from '../client/mirror';
import type { Disposable } from '../common/emitter';
import { EndIfUnused } from '../protocol/sessions';
import { Home } from '../system/state/home';
import { registerAutoStart } from './bridges/auto-start';
import { registerLinkCommands } from './bridges/commands';
import { QrCodes } from './bridges/qr-code';
import { CurrentFile } from './editor/current-file';
import { registerEditorLink } from './editor/link';
import { registerInbox } from './inbox/inbox';
import { registerLandingCommands } from './landing/commands';
import { SessionLog } from './log/session-log';
import { registerMachineCommands } from './machine/commands';
import { trackUse, wasRemoved } from './machine/removal';
import { registerWalkthrough } from './machine/walkthrough';
import { registerCollisionNotices } from './notifications/collisions';
import { registerNotifications } from './notifications/notifications';
import { registerOverview } from './overview/overview';
import { showEditedFiles } from './panel/changes';
import { registerChips } from './panel/chips';
import { registerPanelCommands } from './panel/commands';
import { Documents } from './panel/documents';
import { registerNavigation } from './panel/navigation';
import { Panels } from './panel/panels';
import { createRoutes } from './panel/routes';
import { SideBar } from './panel/side-bar';
import { UnsentStore } from './panel/unsent';
import { registerProposalCommands } from './proposals/commands';
import { Proposals } from './proposals/proposals';
import { registerReview } from './review/commands';
import { registerSessionCommands } from './sessions/commands';
import { registerFailureCommands } from './sessions/failures';
import { registerMoveCommands } from './sessions/moves';
import { registerRunCommands } from './sessions/run';
import { Views } from './sessions/views';
import { introduce, readSetting, warnOfInvalidSettings } from './settings/settings';
import { registerStatusBar } from './status-bar/status-bar';
import { Terminals } from './terminals/terminals';
import { registerTree } from './tree/tree';
import { showError } from './workbench/messages';
import { checkRequest } from './workbench/trust';

/** Waits for nothing, and forks nothing while no session is on record and the view is closed. */
export function activate(extension: vscode.ExtensionContext): void {
  const { extensionUri, globalState, workspaceState } = extension;
  const home = Home.locate();
  const options = {
    home,
    bundles: join(extension.extensionPath, 'dist'),
    introduce,
    checkRequest,
    wasRemoved: () => wasRemoved(home, globalState),
    get nodePath() {
      return readSetting('nodePath');
    },
  };
  const client = new Client(options);
  const mirror = new SessionMirror(client);
  trackUse(mirror, home, globalState);
  const documents = new Documents();
  const proposals = new Proposals(client, mirror, workspaceState);
  const unsent = new UnsentStore(workspaceState);
  const sideBar = new SideBar(mirror, workspaceState);
  const panels = new Panels(
    mirror,
    createRoutes(client, mirror, documents, proposals, unsent),
    unsent,
    sideBar,
    extensionUri,
  );
  const currentFile = new CurrentFile();
  const terminals = new Terminals(client, mirror, workspaceState);
  const qrCodes = new QrCodes(mirror, extensionUri);
  const log = new SessionLog(client);
  const views = new Views(panels, terminals, log);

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
    ...[client, qrCodes, log],
    ...[documents, proposals, sideBar, panels, currentFile, terminals].flatMap(
      (part): Disposable[] => part.subscriptions,
    ),
    // This comes before the auto-start, whose request the supervisor would refuse until it has heard of the trust.
    vscode.workspace.onDidGrantWorkspaceTrust(() => client.reintroduce().catch(showError)),
    panels.onDidClose((id) => void client.call(EndIfUnused, { id }).catch(() => undefined)),
    proposals.onDidChange(({ id, promptId }) => panels.get(id)?.post({ type: 'proposalChanged', promptId })),
    ...registerEditorLink(mirror, home, currentFile),
    registerTree(client, mirror),
    registerInbox(client, mirror, views),
    registerNotifications(client, mirror, views),
    registerCollisionNotices(mirror, globalState),
    registerStatusBar(mirror),
    registerOverview(client, mirror, extensionUri),
    ...registerPanelCommands(client, mirror, panels, currentFile),
    ...registerNavigation(mirror, panels, views, currentFile),
    ...registerChips(mirror, panels, currentFile),
    ...registerReview(client, mirror, workspaceState, {
      views,
      panelInSight: (argument) => panels.inSight(argument)?.id,
      showEditedFiles: (session) => showEditedFiles(client, panels, documents, session),
    }),
    ...registerProposalCommands(proposals),
    ...registerRunCommands(client, mirror, views, globalState),
    ...registerSessionCommands(client, mirror, views, log),
    ...registerFailureCommands(client, mirror),
    ...registerLandingCommands(client, mirror, { views, documents, home }),
    ...registerMoveCommands(client, mirror, views, qrCodes),
    ...registerLinkCommands(mirror, qrCodes),
    ...registerAutoStart(client, mirror, views),
    ...registerMachineCommands(client, mirror, home),
    registerWalkthrough(mirror, extension.extension.id),
    vscode.window.onDidChangeWindowState(lookForSessions),
    vscode.workspace.onDidChangeConfiguration(applySettings),
  );
  setImmediate(() => {
    warnOfInvalidSettings();
    lookForSessions();
    if (mirror.state.is === 'off') repair(options);
  });
}

/** Records again which Node Belay runs on, since an editor update moves it. Does nothing where Belay is not set up. */
function repair(installation: Installation): void {
  try {
    if (existsSync(installation.home.launcher)) install(installation);
  } catch (error) {
    showError(error);
  }
}
