// Sessions that start from a conversation that already exists.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import { ListConversations } from '../../protocol/history';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import { CreateSession, type NewSession } from '../../protocol/sessions';
import { realPath } from '../../system/paths';
import { withoutIcons, withProgress } from '../workbench/messages';
import { workspaceFolders } from '../workbench/workspace';
import { ageOf } from './age';
import type { Panels } from './panels';

const FORK_MARK = ' (fork)';

export async function resumePast(
  client: Client,
  mirror: SessionMirror,
  panels: Panels,
  known: string | undefined,
): Promise<void> {
  const folder = known ?? (await chooseFolder());
  if (!folder) return;
  const reading = Promise.all([mirror.list(), client.deliver(ListConversations, { folder })]);
  const [sessions, past] = await withProgress(reading, 'Reading past conversations');
  if (past.length === 0) throw new BelayError(`Claude Code has had no conversation in ${basename(folder)} yet.`);
  const choice = await vscode.window.showQuickPick(
    past.map(({ conversationId, title, updatedAt }) => {
      const session = sessions.findLast((other) => other.conversationId === conversationId);
      const description = ageOf(updatedAt, Date.now()) + (session?.live ? ' · running' : '');
      return { label: withoutIcons(session?.name ?? title), description, conversationId, title, session };
    }),
    { placeHolder: `Select a conversation of ${basename(folder)} to resume` },
  );
  if (!choice) return;
  const { session, conversationId, title } = choice;
  if (!session) return start(client, panels, { folder, resume: conversationId, name: title });
  if (!session.live) await vscode.commands.executeCommand('belay.resume', session.id);
  await vscode.commands.executeCommand('belay.open', session.id);
}

export async function forkSession(
  client: Client,
  panels: Panels,
  { cwd, name, conversationId }: SessionView,
): Promise<void> {
  if (!conversationId) throw new BelayError('There is nothing to fork yet. Send a message first.');
  const forkName = name.slice(0, MAX_NAME_LENGTH - FORK_MARK.length) + FORK_MARK;
  await start(client, panels, { folder: cwd, resume: conversationId, fork: true, name: forkName });
}

async function start(client: Client, panels: Panels, request: Omit<NewSession, 'kind'>): Promise<void> {
  panels.open((await client.call(CreateSession, { ...request, kind: 'direct' as const })).id);
}

async function chooseFolder(): Promise<string | undefined> {
  const folders = workspaceFolders();
  if (folders.length === 0) throw new BelayError('Open a folder to see its past conversations.');
  if (folders.length === 1) return folders[0];
  const picked = await vscode.window.showWorkspaceFolderPick();
  return picked && realPath(picked.uri.fsPath);
}
