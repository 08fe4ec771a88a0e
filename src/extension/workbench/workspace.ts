import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { isWithin, realPath } from '../../system/paths';

export function workspaceFolders(): string[] {
  return [...new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => realPath(uri.fsPath)))];
}

export function shortPath(path: string): string {
  return isWithin(homedir(), path) ? `~${path.slice(homedir().length)}` : path;
}
