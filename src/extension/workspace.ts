import * as vscode from 'vscode';
import { realPath } from '../system/paths';
import { BelayError } from '../protocol/errors';

export function workspaceFolders(): string[] {
  return [...new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => realPath(uri.fsPath)))];
}

/** `claude -p` never asks about trust, and a command that is hidden from menus can still be called. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new BelayError('Claude runs code from this workspace, so trust the workspace first.', 'untrusted-workspace');
}
