import { realpathSync } from 'node:fs';
import * as vscode from 'vscode';
import { ifExists } from '../ipc/files';
import { BelayError } from '../protocol/errors';

/** Sessions are kept under real paths, so a folder opened through a link is still their project. */
export function realPath(path: string): string {
  return ifExists(() => realpathSync.native(path)) ?? path;
}

export function workspaceFolders(): string[] {
  return [...new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => realPath(uri.fsPath)))];
}

/** `claude -p` never asks about trust, and a command that is hidden from menus can still be called. */
export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new BelayError('Claude runs code from this workspace, so trust the workspace first.', 'untrusted-workspace');
}
