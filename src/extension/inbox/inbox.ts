import { hostname } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { plural, revealInvisible } from '../../common/text';
import { subjectOf } from '../../common/tools';
import { hasCode } from '../../protocol/errors';
import { AnswerPrompt, type Answer } from '../../protocol/sessions';
import type { Views } from '../sessions/views';
import { command, showBriefly } from '../workbench/messages';
import { RowProvider } from '../workbench/row-provider';
import { openOnClick, rowCommand, treeItem } from '../workbench/row-view';
import { fitsRow, inboxOf, summaryOf, waitedFor, type InboxRow } from './rows';

/** Waiting times are in minutes. */
const CLOCK_MS = 30_000;
const TOOLTIP_LENGTH = 2_000;
const CLICK = { command: 'belay.inbox.click', title: 'Open' };

/** "Needs you": every open prompt on this machine. */
export function registerInbox(client: Client, mirror: SessionMirror, views: Views): vscode.Disposable {
  const provider = new RowProvider(itemOf);
  let visited: string | undefined;
  const view = vscode.window.createTreeView('belay.inbox', { treeDataProvider: provider });
  if (vscode.env.remoteName) view.description = `on ${hostname()}`;

  const refresh = (): void => {
    const rows = inboxOf(mirror.sessions.values());
    const value = rows.length;
    view.badge = value > 0 ? { value, tooltip: `${plural(value, 'prompt')} waiting for you` } : undefined;
    provider.show(rows);
  };
  const clock = setInterval(refresh, CLOCK_MS);

  const answer = async ({ session, prompt }: InboxRow, given: Answer): Promise<void> => {
    await client.call(AnswerPrompt, { id: session.id, promptId: prompt.id, answer: given }).catch((error: unknown) => {
      if (!hasCode(error, 'already-answered')) throw error;
      showBriefly('That prompt had been answered already.');
    });
  };

  return vscode.Disposable.from(
    view,
    { dispose: () => clearInterval(clock) },
    mirror.onChange(refresh),
    openOnClick(CLICK, view),
    rowCommand('belay.allow', (row: InboxRow) =>
      fitsRow(row.prompt, row.session.cwd) ? answer(row, { behavior: 'allow' }) : views.open(row.session),
    ),
    rowCommand('belay.deny', (row: InboxRow) => answer(row, { behavior: 'deny' })),
    command('belay.nextPrompt', async () => {
      const waiting = [...new Set(inboxOf(await mirror.list()).map(({ session }) => session))];
      const next = waiting[waiting.findIndex(({ id }) => id === visited) + 1] ?? waiting[0];
      visited = next?.id;
      if (next) views.open(next);
      else showBriefly('Nothing needs you.');
    }),
  );
}

function itemOf({ session, prompt }: InboxRow): vscode.TreeItem {
  const label = summaryOf(prompt, session.cwd);
  const collision = prompt.alsoEditedBy && `Also edited by “${prompt.alsoEditedBy.join('”, “')}”`;
  const description = [collision, waitedFor(Date.now() - prompt.askedAt), session.name, basename(session.folder)]
    .filter(Boolean)
    .join(' · ');
  return treeItem({
    id: `${session.id}:${prompt.id}`,
    label,
    description,
    tooltip: `${prompt.tool}: ${revealInvisible(subjectOf(prompt.input).slice(0, TOOLTIP_LENGTH))}\n${description}`,
    iconPath: new vscode.ThemeIcon(collision ? 'warning' : 'bell-dot', new vscode.ThemeColor('list.warningForeground')),
    contextValue: fitsRow(prompt, session.cwd) ? 'prompt fits' : 'prompt',
    accessibilityInformation: { label: `${label}, ${description}` },
    command: CLICK,
  });
}
