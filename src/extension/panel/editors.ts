import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { FileLocation } from '../../protocol/panel';
import type { Panel } from './panel';

/** Where to open an editor so that it does not cover the panel. */
export function columnBeside(panel: Panel | undefined): vscode.ViewColumn {
  if (!panel?.view.visible) return vscode.ViewColumn.Active;
  const other = vscode.window.tabGroups.all.find((group) => group.viewColumn !== panel.view.viewColumn);
  return other?.viewColumn ?? vscode.ViewColumn.Beside;
}

export async function openFile(cwd: string, location: FileLocation, viewColumn: vscode.ViewColumn): Promise<void> {
  const { path, line, column = 1 } = location;
  const uri = vscode.Uri.file(resolve(cwd, path.replace(/^~(?=[\\/])/, homedir)));
  const { type } = await Promise.resolve(vscode.workspace.fs.stat(uri)).catch(() => {
    throw new BelayError(`There is no file at ${uri.fsPath}.`);
  });
  if (type & vscode.FileType.Directory) return vscode.commands.executeCommand('revealInExplorer', uri);
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, column - 1, line - 1, column - 1);
  await vscode.commands.executeCommand('vscode.open', uri, { viewColumn, selection });
}
