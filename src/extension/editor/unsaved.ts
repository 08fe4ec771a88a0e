// Tells the user that Claude wants to edit a file that they have not saved. The session may be in another window,
// and the inbox shows a prompt without its reason.
import { basename, resolve } from 'node:path';
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { editedFileOf } from '../../common/tools';
import { SAVING_WARNING, type WarnOfUnsaved } from '../../protocol/editor';
import type { ParamsOf } from '../../protocol/request';
import { realPath } from '../../system/paths';
import { showError, withoutLinks } from '../workbench/messages';
import { unsavedFiles, uriOf } from './documents';

/** False when the file has no unsaved changes any more. VS Code replaces a notification that says the same. */
export function warnOfUnsaved(mirror: SessionMirror, { id, file, refused }: ParamsOf<typeof WarnOfUnsaved>): boolean {
  if (!unsavedFiles().includes(file)) return false;
  const name = mirror.sessions.get(id)?.name;
  const who = name ? `Claude in “${name}”` : 'Claude';
  const text = refused
    ? `${basename(file)} has unsaved changes, so ${who} was not allowed to edit it.`
    : `${basename(file)} has unsaved changes, and ${who} asks to edit it. ${SAVING_WARNING}`;
  Promise.resolve(vscode.window.showWarningMessage(withoutLinks(text), 'Show File'))
    .then((choice) => choice && vscode.commands.executeCommand('vscode.open', uriOf(file)))
    .catch(showError);
  return true;
}

/**
 * The hook has passed by the time that a prompt waits, so it misses typing that starts then. Call the result whenever a
 * file may have become dirty.
 */
export function watchForLateTyping(mirror: SessionMirror): () => void {
  let unsaved = unsavedFiles();
  return () => {
    const before = unsaved;
    unsaved = unsavedFiles();
    for (const file of unsaved.filter((file) => !before.includes(file)))
      for (const { id, cwd, prompts } of mirror.sessions.values()) {
        const edited = prompts.flatMap(({ tool, input }) => editedFileOf(tool, input) ?? []);
        if (edited.some((path) => realPath(resolve(cwd, path)) === file))
          warnOfUnsaved(mirror, { id, file, refused: false });
      }
  };
}
