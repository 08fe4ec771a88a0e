// The files that a session has changed: their diffs, and taking the changes back.
import { readFile } from 'node:fs/promises';
import { basename, dirname, relative } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import { plural } from '../../common/text';
import { RewindFiles } from '../../protocol/direct';
import { BelayError } from '../../protocol/errors';
import { ListChangedFiles, type ChangedFile } from '../../protocol/history';
import type { SessionView } from '../../protocol/session';
import { confirm, inform, withoutIcons } from '../workbench/messages';
import type { Documents } from './documents';
import { columnBeside } from './editors';
import type { Panels } from './panels';

/** A dialog does not scroll. */
const FILES_IN_DIALOG = 15;
const ICONS = { added: 'diff-added', modified: 'diff-modified', deleted: 'diff-removed' };
const NO_CHECKPOINT = 'Claude Code keeps no checkpoints from before a fork or a /clear.';

export async function showChanges(
  client: Client,
  panels: Panels,
  documents: Documents,
  session: SessionView,
): Promise<void> {
  const files = await client.deliver(ListChangedFiles, { id: session.id });
  if (files.length === 0) return inform('This session has changed no files.');
  const items = files.map((file) => ({
    label: withoutIcons(basename(file.path)),
    description: [withoutIcons(relative(session.cwd, dirname(file.path))), file.change].filter(Boolean).join(' · '),
    iconPath: new vscode.ThemeIcon(ICONS[file.change]),
    file,
  }));
  const placeHolder = `${plural(files.length, 'file')} changed in this session. Select one to see its diff`;
  const choice = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (choice) await showDiff(documents, choice.file, columnBeside(panels.get(session.id)));
}

async function showDiff(documents: Documents, file: ChangedFile, viewColumn: vscode.ViewColumn): Promise<void> {
  const { path, change, original } = file;
  if (change !== 'added' && original === null) {
    throw new BelayError(`Claude Code no longer has its copy of ${basename(path)} from before this session.`);
  }
  const before = documents.add(path, () => (original === null ? '' : readFile(original, 'utf8')));
  const after = change === 'deleted' ? documents.add(path, () => '') : vscode.Uri.file(path);
  const title = `${basename(path)} (changes in this session)`;
  await vscode.commands.executeCommand('vscode.diff', before, after, title, { viewColumn });
}

export async function offerRewind(client: Client, { id, cwd }: SessionView, messageId: string): Promise<void> {
  const rewind = async (dryRun: boolean): Promise<{ files: string[]; lines: string }> => {
    const result = await client.call(RewindFiles, { id, messageId, dryRun });
    if (!result.canRewind)
      throw new BelayError(`${result.error ?? 'Files cannot be rewound to this message.'} ${NO_CHECKPOINT}`);
    return { files: result.filesChanged ?? [], lines: `+${result.insertions ?? 0} −${result.deletions ?? 0}` };
  };
  const { files, lines } = await rewind(true);
  if (files.length === 0) return inform('No file has changed since this message.');
  const names = files.slice(0, FILES_IN_DIALOG).map((file) => relative(cwd, file));
  if (files.length > names.length) names.push(`and ${files.length - names.length} more`);
  const question = `Rewind ${plural(files.length, 'file')} (${lines}) to before this message?`;
  const detail = `${names.join('\n')}\n\nYour own later edits to these files go too. The conversation stays as it is.`;
  if (!(await confirm(question, detail, 'Rewind'))) return;
  await rewind(false);
  inform(`Rewound ${plural(files.length, 'file')}.`);
}
