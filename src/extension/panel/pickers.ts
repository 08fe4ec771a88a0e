import * as vscode from 'vscode';
import { MODE_LABELS } from '../../common/labels';
import { GetCatalog, SetModel, SetPermissionMode } from '../../protocol/direct';
import { hasCode } from '../../protocol/errors';
import { PERMISSION_MODES, type SessionView } from '../../protocol/session';
import type { Context } from '../context';
import { requireTrust } from './services';

export async function pickModel({ client }: Context, { id }: SessionView): Promise<void> {
  requireTrust();
  const { models } = await client.call(GetCatalog, { id });
  const choice = await vscode.window.showQuickPick(
    models.map(({ value, displayName, description }) => ({ label: displayName, detail: description, model: value })),
    { placeHolder: 'Select the model for this session' },
  );
  if (choice) await client.deliver(SetModel, { id, model: choice.model });
}

export async function pickMode({ client }: Context, { id, permissionMode }: SessionView): Promise<void> {
  requireTrust();
  const mayBypass = vscode.workspace.getConfiguration('belay').get<boolean>('allowBypassPermissions');
  const choice = await vscode.window.showQuickPick(
    PERMISSION_MODES.filter((mode) => mayBypass || mode !== 'bypassPermissions').map((mode) => ({
      ...MODE_LABELS[mode],
      description: mode === permissionMode ? 'current' : undefined,
      mode,
    })),
    { placeHolder: 'Select what Claude may do without asking' },
  );
  if (!choice) return;
  try {
    await client.deliver(SetPermissionMode, { id, mode: choice.mode });
  } catch (error) {
    if (!hasCode(error, 'needs-confirmation')) throw error;
    const detail = 'Claude will run commands and change files in this session without asking you.';
    if (await vscode.window.showWarningMessage('Bypass permissions?', { modal: true, detail }, 'Bypass')) {
      await client.deliver(SetPermissionMode, { id, mode: choice.mode, confirmed: true });
    }
  }
}
