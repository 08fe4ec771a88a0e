// What of an editor may go with a message to a session.
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type * as vscode from 'vscode';
import type { EditorContext } from '../../protocol/editor-context';
import type { SessionView } from '../../protocol/session';
import { isWithin, realPath } from '../../system/paths';
import { isPrivate } from '../editor/private-files';
import { isInProject } from '../editor/scope';
import { selectionIn, uriInEditor } from '../editor/selection';

/** Changes with the file and with what is selected in it, and not as the cursor moves. */
export function selectionKey({ document, selection }: vscode.TextEditor): string {
  const { start, end, isEmpty } = selection;
  return [document.uri.toString(), ...(isEmpty ? [] : [start.line, start.character, end.line, end.character])].join();
}

export async function contextOf(editor: vscode.TextEditor, session: SessionView): Promise<EditorContext | undefined> {
  const selection = selectionIn(editor);
  const uri = uriInEditor(editor);
  // Claude cannot open an untitled document, so its name alone is of no use.
  if (uri.scheme === 'untitled' && !isAbsolute(uri.path)) return selection && { path: uri.path, selection };
  // Any other scheme is a version or a view of a file, whose lines are not those on disk.
  if (uri.scheme !== 'file' && uri.scheme !== 'untitled') return undefined;

  const path = realPath(uri.fsPath);
  // `claude` itself would ask before it read such a file, so only Add Selection sends from it.
  if (!isInProject(session, path)) return undefined;
  const isOwn = isWithin(session.cwd, path);
  const worktreePath = isOwn ? undefined : copyInWorktree(path, session);
  // A file that only the main checkout has is nothing to a worktree's session, unless the user points at it.
  if (!isOwn && !worktreePath && !selection) return undefined;
  return (await isPrivate(uri, session)) ? undefined : { path, worktreePath, selection };
}

function copyInWorktree(path: string, { cwd, folder }: SessionView): string | undefined {
  const copy = join(cwd, relative(folder, path));
  return existsSync(copy) ? copy : undefined;
}
