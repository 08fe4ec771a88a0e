// Sessions that start from a conversation that already exists.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import { ListConversations, type PastConversation } from '../../protocol/history';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import { CreateSession, type NewSession } from '../../protocol/sessions';
import { realPath } from '../../system/paths';
import { keepingFocus } from '../workbench/focus';
import { withoutIcons, withProgress } from '../workbench/messages';
import { workspaceFolders } from '../workbench/workspace';
import { ageOf } from './age';
import type { Panels } from './panels';

const FORK_MARK = ' (fork)';

interface Row extends vscode.QuickPickItem {
  resumes?: { conversationId: string; name: string; session: SessionView | undefined };
}

const MOVED: Row = {
  label: 'From folders that were moved, renamed or deleted',
  kind: vscode.QuickPickItemKind.Separator,
};

export async function resumePast(
  client: Client,
  mirror: SessionMirror,
  panels: Panels,
  known: string | undefined,
): Promise<void> {
  const folder = known ?? (await chooseFolder());
  if (!folder) return;
  const reading = Promise.all([mirror.list(), client.deliver(ListConversations, { folder, moved: true })]);
  const [sessions, past] = await withProgress(reading, 'Reading past conversations');
  if (past.length === 0) throw new BelayError(`Claude Code has had no conversation in ${basename(folder)} yet.`);
  const rowOf = (conversation: PastConversation): Row => {
    const { conversationId, title, updatedAt, formerFolder, worktree } = conversation;
    // A session of a folder that is gone cannot be resumed, so its conversation gets a new one here.
    const latest = sessions.findLast((other) => other.conversationId === conversationId);
    const session =
      latest && (latest.live || (latest.wakesOnMessage && existsSync(latest.folder)) || existsSync(latest.cwd))
        ? latest
        : undefined;
    const place =
      worktree &&
      (worktree.exists || session ? 'in a worktree' : `its worktree is gone, so it continues in ${basename(folder)}`);
    const facts = [
      ageOf(updatedAt, Date.now()),
      session?.live && 'running',
      formerFolder && `was in ${formerFolder}`,
      place,
    ];
    const name = latest?.name ?? title;
    // The age has a line of its own, since a long label would push a description out of sight.
    const detail = withoutIcons(facts.filter(Boolean).join(' · '));
    return { label: withoutIcons(name), detail, resumes: { conversationId, name, session } };
  };
  const moved = past.filter(({ formerFolder }) => formerFolder);
  const rows = [
    ...past.filter(({ formerFolder }) => !formerFolder).map(rowOf),
    ...(moved.length > 0 ? [MOVED] : []),
    ...moved.map(rowOf),
  ];
  const choice = await keepingFocus(() =>
    vscode.window.showQuickPick(rows, {
      placeHolder: `Select a conversation of ${basename(folder)} to resume`,
    }),
  );
  if (!choice?.resumes) return;
  const { session, conversationId, name } = choice.resumes;
  if (!session) return start(client, panels, { folder, resume: conversationId, name });
  if (!session.live) await vscode.commands.executeCommand('belay.resume', session.id);
  await vscode.commands.executeCommand('belay.open', session.id);
}

export async function forkSession(
  client: Client,
  panels: Panels,
  { cwd, name, conversationId }: SessionView,
): Promise<void> {
  if (!conversationId) throw new BelayError('There is nothing to fork yet. Send a message first.');
  await start(client, panels, { folder: cwd, resume: conversationId, fork: true, name: forkName(name) });
}

export function forkName(original: string): string {
  return original.slice(0, MAX_NAME_LENGTH - FORK_MARK.length) + FORK_MARK;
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
