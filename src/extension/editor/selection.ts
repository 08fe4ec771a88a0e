// What is selected in an editor, as Claude is told it with a message or by a tool.
import * as vscode from 'vscode';
import { MAX_SELECTION_LENGTH, type EditorContext } from '../../protocol/editor-context';

export function selectionIn(editor: vscode.TextEditor): EditorContext['selection'] {
  const { document, selection } = editor;
  if (selection.isEmpty) return undefined;
  const limit = document.positionAt(document.offsetAt(selection.start) + MAX_SELECTION_LENGTH);
  const truncated = limit.isBefore(selection.end);
  const range = truncated ? new vscode.Range(selection.start, limit) : selection;
  // The API refuses half of a surrogate pair, which the cut may leave.
  const text = document.getText(range).replace(/[\ud800-\udbff]$/, '');
  return {
    lines: linesOf(range),
    cell: cellNumberOf(editor),
    text: text.slice(0, MAX_SELECTION_LENGTH).replaceAll('\r\n', '\n'),
    truncated,
  };
}

/** Counted from 1. A selection of whole lines ends at the start of the next one. */
export function linesOf({ start, end }: vscode.Range): [first: number, last: number] {
  return [start.line + 1, Math.max(start.line + 1, end.character === 0 ? end.line : end.line + 1)];
}

/** For a cell, that of its notebook. */
export function uriInEditor({ document }: vscode.TextEditor): vscode.Uri {
  return cellOf(document)?.notebook.uri ?? document.uri;
}

/** Counted from 1. Undefined outside a notebook. */
export function cellNumberOf({ document }: vscode.TextEditor): number | undefined {
  const cell = cellOf(document);
  return cell && cell.index + 1;
}

function cellOf(document: vscode.TextDocument): vscode.NotebookCell | undefined {
  if (document.uri.scheme !== 'vscode-notebook-cell') return undefined;
  const cells = vscode.workspace.notebookDocuments.flatMap((notebook) => notebook.getCells());
  return cells.find((cell) => cell.document === document);
}
