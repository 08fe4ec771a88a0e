import { homedir } from 'node:os';
import { isAbsolute, relative, resolve } from 'node:path';
import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { FileLocation } from '../../protocol/panel';
import { keepingFocus } from '../workbench/focus';
import { withoutIcons } from '../workbench/messages';
import { endingIn, patternFor } from './file-match';
import type { Panel } from './panel';

const NOT_SEARCHED = '**/{node_modules,.git}/**';

/** Where to open an editor so that it does not cover the panel. */
export function columnBeside(panel: Panel | undefined): vscode.ViewColumn {
  if (!panel?.view.visible || panel.view.isSideBar) return vscode.ViewColumn.Active;
  const other = vscode.window.tabGroups.all.find((group) => group.viewColumn !== panel.view.viewColumn);
  return other?.viewColumn ?? vscode.ViewColumn.Beside;
}

export async function openFile(cwd: string, location: FileLocation, viewColumn: vscode.ViewColumn): Promise<void> {
  const { path, line, column = 1 } = location;
  const named = vscode.Uri.file(resolve(cwd, path.replace(/^~(?=[\\/])/, homedir)));
  const stat = await Promise.resolve(vscode.workspace.fs.stat(named)).catch(() => undefined);
  if (stat && stat.type & vscode.FileType.Directory) return vscode.commands.executeCommand('revealInExplorer', named);
  const uri = stat ? named : await search(cwd, path);
  if (!uri) return;
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, column - 1, line - 1, column - 1);
  await vscode.commands.executeCommand('vscode.open', uri, { viewColumn, selection });
}

/** Undefined when there are several, and the user chooses none. */
async function search(cwd: string, path: string): Promise<vscode.Uri | undefined> {
  const found = await vscode.workspace.findFiles(new vscode.RelativePattern(cwd, patternFor(path)), NOT_SEARCHED);
  const files = found.map(({ fsPath }) => fsPath);
  const choices = endingIn(files, path).map((file) => ({ label: withoutIcons(relative(cwd, file)), file }));
  if (choices.length === 0) throw new BelayError(`There is no file ${path}${isAbsolute(path) ? '' : ` in ${cwd}`}.`);
  const choice =
    choices.length === 1
      ? choices[0]
      : await keepingFocus(() => vscode.window.showQuickPick(choices, { placeHolder: 'Which file?' }));
  return choice && vscode.Uri.file(choice.file);
}
