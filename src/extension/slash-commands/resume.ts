import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { BelayError } from '../../protocol/errors';
import { ListConversations } from '../../protocol/history';
import { CreateSession } from '../../protocol/sessions';
import { ageOf } from '../panel/age';
import { keepingFocus } from '../workbench/focus';
import { withoutIcons, withProgress } from '../workbench/messages';

/** Opens the folder's conversation that has this id or name, or else a name that holds it. Of several, it asks which. */
export async function resumeNamed(client: Client, mirror: SessionMirror, folder: string, query: string): Promise<void> {
  const reading = Promise.all([mirror.list(), client.deliver(ListConversations, { folder })]);
  const [sessions, past] = await withProgress(reading, 'Reading past conversations');
  const rows = past.map(({ conversationId, title, updatedAt }) => {
    const session = sessions.findLast((other) => other.conversationId === conversationId);
    const name = session?.name ?? title;
    return { label: withoutIcons(name), detail: ageOf(updatedAt, Date.now()), conversationId, name, session };
  });
  const wanted = query.toLowerCase();
  const exact = rows.filter(({ conversationId, name }) => conversationId === wanted || name.toLowerCase() === wanted);
  const matches = exact.length > 0 ? exact : rows.filter(({ name }) => name.toLowerCase().includes(wanted));
  if (matches.length === 0)
    throw new BelayError(`No conversation of ${basename(folder)} is called “${query}”. /resume alone lists them all.`);
  const choice =
    matches.length === 1
      ? matches[0]
      : await keepingFocus(() =>
          vscode.window.showQuickPick(matches, { placeHolder: 'Select the conversation to resume' }),
        );
  if (!choice) return;

  const { conversationId: resume, name, session } = choice;
  const { executeCommand } = vscode.commands;
  // A session whose worktree is gone comes back only if it was asleep.
  const kept = session && (session.live || session.wakesOnMessage || existsSync(session.cwd)) ? session : undefined;
  if (kept && !kept.live) await executeCommand('belay.resume', kept.id);
  const { id } = kept ?? (await client.call(CreateSession, { folder, resume, name, kind: 'direct' as const }));
  await executeCommand('belay.open', id);
}
