import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import { MODE_LABELS } from '../../common/labels';
import { GetCatalog, SetModel, SetPermissionMode } from '../../protocol/direct';
import { type SessionView } from '../../protocol/session';
import { withAgreements } from '../sessions/agreements';
import { allowedModes } from '../settings/settings';
import { requireTrust } from '../workbench/trust';

export async function pickModel(client: Client, id: string, current: string | undefined): Promise<void> {
  requireTrust();
  const { models } = await client.call(GetCatalog, { id });
  const choice = await vscode.window.showQuickPick(
    models.map(({ value, displayName, description }) => ({
      label: displayName,
      description: displayName === current ? 'current' : undefined,
      detail: description,
      model: value,
    })),
    { placeHolder: 'Select the model for this session' },
  );
  if (choice) await client.deliver(SetModel, { id, model: choice.model });
}

export async function pickMode(client: Client, { id, folder, permissionMode }: SessionView): Promise<void> {
  requireTrust();
  const choice = await vscode.window.showQuickPick(
    allowedModes().map((mode) => ({
      ...MODE_LABELS[mode],
      description: mode === permissionMode ? 'current' : undefined,
      mode,
    })),
    { placeHolder: 'Select what Claude may do without asking' },
  );
  if (!choice) return;
  await withAgreements(folder, ({ confirmed }) =>
    client.deliver(SetPermissionMode, { id, mode: choice.mode, confirmed }),
  );
}
