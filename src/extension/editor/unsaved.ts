// Tells the user that Claude wants to edit a file that they have not saved. The session may be in another window,
// and the inbox shows a prompt without its reason.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import type { WarnOfUnsaved } from '../../protocol/editor';
import type { ParamsOf } from '../../protocol/request';
import { showError, withoutLinks } from '../workbench/messages';
import { unsavedFiles, uriOf } from './documents';

/** False when the file has no unsaved changes any more. VS Code replaces a notification that says the same. */
export function warnOfUnsaved(mirror: SessionMirror, { id, file, refused }: ParamsOf<typeof WarnOfUnsaved>): boolean {
  if (!unsavedFiles().includes(file)) return false;
  const name = mirror.sessions.get(id)?.name;
  const who = name ? `Claude in “${name}”` : 'Claude';
  const text = refused
    ? `${basename(file)} has unsaved changes, so ${who} was not allowed to edit it.`
    : `${basename(file)} has unsaved changes, and ${who} asks to edit it.`;
  Promise.resolve(vscode.window.showWarningMessage(withoutLinks(text), 'Show File'))
    .then((choice) => choice && vscode.commands.executeCommand('vscode.open', uriOf(file)))
    .catch(showError);
  return true;
}
