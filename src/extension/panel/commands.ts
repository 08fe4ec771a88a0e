import * as vscode from 'vscode';
import type { Services } from './services';

export function registerPanelCommands({ panels }: Services): vscode.Disposable[] {
  return [vscode.commands.registerCommand('belay.find', () => panels.lastUsed?.post({ type: 'find' }))];
}
