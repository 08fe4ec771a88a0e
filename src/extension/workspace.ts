import * as vscode from 'vscode';
import { realPath } from '../system/paths';

export function workspaceFolders(): string[] {
  return [...new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => realPath(uri.fsPath)))];
}
