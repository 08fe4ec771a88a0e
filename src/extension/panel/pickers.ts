import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import { effortLabel, MODE_LABELS } from '../../common/labels';
import { GetCatalog, SetModel, SetPermissionMode } from '../../protocol/direct';
import { DEFAULT_EFFORT, SetEffort } from '../../protocol/effort';
import { BelayError } from '../../protocol/errors';
import { type SessionView } from '../../protocol/session';
import { withAgreements } from '../sessions/agreements';
import { allowedModes } from '../settings/settings';
import { keepingFocus } from '../workbench/focus';
import { requireTrust } from '../workbench/trust';

export async function pickModel(client: Client, id: string, current: string | undefined): Promise<void> {
  requireTrust();
  const { models } = await client.call(GetCatalog, { id });
  const choice = await keepingFocus(() =>
    vscode.window.showQuickPick(
      models.map(({ value, displayName, description }) => ({
        label: displayName,
        description: displayName === current ? 'current' : undefined,
        detail: description,
        model: value,
      })),
      { placeHolder: 'Select the model for this session' },
    ),
  );
  if (choice) await client.deliver(SetModel, { id, model: choice.model });
}

export async function pickEffort(client: Client, { id, effort }: SessionView, model = 'default'): Promise<void> {
  requireTrust();
  const { models } = await client.call(GetCatalog, { id });
  const entry = models.find(({ value, resolvedModel }) => value === model || resolvedModel === model) ?? models[0];
  const levels = entry?.supportedEffortLevels ?? [];
  if (levels.length === 0) throw new BelayError('This model has no levels of effort. Choose another model first.');
  const choice = await keepingFocus(() =>
    vscode.window.showQuickPick(
      [DEFAULT_EFFORT, ...levels].map((level) => ({
        label: effortLabel(level),
        description: level === (effort ?? DEFAULT_EFFORT) ? 'current' : undefined,
        level,
      })),
      { placeHolder: 'Select how hard Claude thinks in this session' },
    ),
  );
  if (choice) await client.deliver(SetEffort, { id, effort: choice.level });
}

export async function pickMode(client: Client, { id, folder, permissionMode }: SessionView): Promise<void> {
  requireTrust();
  const choice = await keepingFocus(() =>
    vscode.window.showQuickPick(
      allowedModes().map((mode) => ({
        ...MODE_LABELS[mode],
        description: mode === permissionMode ? 'current' : undefined,
        mode,
      })),
      { placeHolder: 'Select what Claude may do without asking' },
    ),
  );
  if (!choice) return;
  await withAgreements(folder, ({ confirmed }) =>
    client.deliver(SetPermissionMode, { id, mode: choice.mode, confirmed }),
  );
}
