// What of an editor may go with a message to a session.
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import * as vscode from 'vscode';
import { MAX_SELECTION_LENGTH, type EditorContext } from '../../protocol/editor-context';
import type { SessionView } from '../../protocol/session';
import { isWithin, realPath } from '../../system/paths';
import { isPrivate } from '../editor/private-files';

/** Changes with the file and with what is selected in it, and not as the cursor moves. */
export function selectionKey({ document, selection }: vscode.TextEditor): string {
  const { start, end, isEmpty } = selection;
  return [document.uri.toString(), ...(isEmpty ? [] : [start.line, start.character, end.line, end.character])].join();
}

/** Counted from 1. A selection of whole lines ends at the start of the next one. */
export function linesOf({ start, end }: vscode.Range): [first: number, last: number] {
  return [start.line + 1, Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1)];
}

export async function contextOf(editor: vscode.TextEditor, session: SessionView): Promise<EditorContext | undefined> {
  const { document } = editor;
  const cell = cellOf(document);
  const selection = selectionIn(editor, cell);
  const uri = cell?.notebook.uri ?? document.uri;
  // Claude cannot open an untitled document, so its name alone is of no use.
  if (uri.scheme === 'untitled' && !isAbsolute(uri.path)) return selection && { path: uri.path, selection };
  // Any other scheme is a version or a view of a file, whose lines are not those on disk.
  if (uri.scheme !== 'file' && uri.scheme !== 'untitled') return undefined;

  const path = realPath(uri.fsPath);
  const isOwn = isWithin(session.cwd, path);
  const worktreePath = isOwn ? undefined : copyInWorktree(path, session);
  // A file that merely is open has nothing to do with a session of another folder.
  if (!isOwn && !worktreePath && !selection) return undefined;
  return (await isPrivate(uri, session)) ? undefined : { path, worktreePath, selection };
}

function selectionIn(editor: vscode.TextEditor, cell: vscode.NotebookCell | undefined): EditorContext['selection'] {
  const { document, selection } = editor;
  if (selection.isEmpty) return undefined;
  const limit = document.positionAt(document.offsetAt(selection.start) + MAX_SELECTION_LENGTH);
  const truncated = limit.isBefore(selection.end);
  const range = truncated ? new vscode.Range(selection.start, limit) : selection;
  // The API refuses half of a surrogate pair, which the cut may leave.
  const text = document.getText(range).replace(/[\ud800-\udbff]$/, '');
  return {
    lines: linesOf(range),
    cell: cell && cell.index + 1,
    text: text.slice(0, MAX_SELECTION_LENGTH).replaceAll('\r\n', '\n'),
    truncated,
  };
}

function cellOf(document: vscode.TextDocument): vscode.NotebookCell | undefined {
  if (document.uri.scheme !== 'vscode-notebook-cell') return undefined;
  const cells = vscode.workspace.notebookDocuments.flatMap((notebook) => notebook.getCells());
  return cells.find((cell) => cell.document === document);
}

function copyInWorktree(path: string, { cwd, folder }: SessionView): string | undefined {
  const copy = join(cwd, relative(folder, path));
  return isWithin(folder, path) && existsSync(copy) ? copy : undefined;
}
