import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import type { Disposable } from '../../common/emitter';
import type { Link } from '../../ipc/link';
import { AfterEdits, BeforeEdit, WarnOfUnsaved } from '../../protocol/editor';
import { TOOL_MS, UseTool } from '../../protocol/editor-tools';
import { BelayError } from '../../protocol/errors';
import type { Home } from '../../system/state/home';
import { withDeadline } from '../../system/timing';
import { readSetting } from '../settings/settings';
import type { CurrentFile } from './current-file';
import { EditChecks } from './edit-checks';
import { LanguageServers } from './language-servers';
import { Presence } from './presence';
import { Tools } from './tools';
import { warnOfUnsaved, watchForLateTyping } from './unsaved';

const DETACHED_MS = 5_000;

/** Answers what sessions ask about this window's editor. */
export function registerEditorLink(mirror: SessionMirror, home: Home, currentFile: CurrentFile): Disposable[] {
  const servers = new LanguageServers();
  const checks = new EditChecks(servers);
  const tools = new Tools(servers, checks, currentFile);
  const isAttached = workbenchPing();

  const serve = (link: Link): void => {
    // The session may have been started elsewhere, and the warnings need its name and its prompts.
    if (mirror.state.is === 'off') mirror.start();
    link.handle(WarnOfUnsaved, (edit) => warnOfUnsaved(mirror, edit));
    link.handle(BeforeEdit, ({ asker, agentKey, file }) => {
      return readSetting('editor.tools') && isAttached() && checks.before(asker, agentKey, file);
    });
    link.handle(AfterEdits, ({ agentKey, atMessage }) =>
      isAttached() ? checks.after(agentKey, atMessage) : { text: '', watching: true },
    );
    link.handle(UseTool, ({ asker, call }) => {
      if (!readSetting('editor.tools')) throw new BelayError("The user has turned the editor's tools off.");
      if (!isAttached()) return null;
      return withDeadline(tools.use(asker, call), TOOL_MS, 'The language server is still working.');
    });
  };

  const presence = new Presence(home, serve);
  presence.update();
  const warnOfLateTyping = watchForLateTyping(mirror);
  const noteUnsaved = (): void => {
    presence.update();
    warnOfLateTyping();
  };
  const { window, workspace } = vscode;
  return [
    presence,
    ...servers.subscriptions,
    mirror.onChange(presence.update),
    window.onDidChangeWindowState(({ focused }) => focused && presence.noteFocus()),
    window.tabGroups.onDidChangeTabs(noteUnsaved),
    // An event with no changes says that a document has become dirty or clean.
    workspace.onDidChangeTextDocument(({ contentChanges }) => contentChanges.length === 0 && noteUnsaved()),
    workspace.onDidChangeWorkspaceFolders(presence.update),
    workspace.onDidGrantWorkspaceTrust(presence.update),
  ];
}

/**
 * A remote extension host lives on for hours after the user's laptop has closed, and all that it asks of the workbench
 * hangs. A ping that stays unanswered shows that, so a night's edits do not each wait out their deadlines.
 */
function workbenchPing(): () => boolean {
  let sentAt: number | undefined;
  const answered = (): void => (sentAt = undefined);
  return () => {
    if (sentAt === undefined) vscode.commands.executeCommand('noop').then(answered, answered);
    sentAt ??= Date.now();
    return Date.now() - sentAt < DETACHED_MS;
  };
}
