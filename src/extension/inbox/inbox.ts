import { hostname } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { summaryOf } from '../../common/prompt-summary';
import { plural, revealInvisible } from '../../common/text';
import { subjectOf } from '../../common/tools';
import { describeFailure, FAILURES } from '../../common/turn-words';
import { hasCode } from '../../protocol/errors';
import { AnswerPrompt, type Answer } from '../../protocol/sessions';
import type { Views } from '../sessions/views';
import { themeIcon } from '../tree/items';
import { FAILED_ICON } from '../tree/status';
import { command, showBriefly } from '../workbench/messages';
import { RowProvider } from '../workbench/row-provider';
import { everyHalfMinute, openOnClick, rowCommand, treeItem } from '../workbench/row-view';
import { fitsRow, inboxOf, waitedFor, type InboxRow, type PromptRow } from './rows';

const TOOLTIP_LENGTH = 2_000;
const CLICK = { command: 'belay.inbox.click', title: 'Open' };

/** "Needs you": every open prompt and failed turn on this machine. */
export function registerInbox(client: Client, mirror: SessionMirror, views: Views): vscode.Disposable {
  const provider = new RowProvider(itemOf);
  let visited: string | undefined;
  const view = vscode.window.createTreeView('belay.inbox', { treeDataProvider: provider });
  if (vscode.env.remoteName) view.description = `on ${hostname()}`;

  const refresh = (): void => {
    const rows = inboxOf(mirror.sessions.values());
    const value = rows.length;
    view.badge = value > 0 ? { value, tooltip: `${plural(value, 'item')} waiting for you` } : undefined;
    provider.show(rows);
  };

  const answer = async ({ session, prompt }: PromptRow, given: Answer): Promise<void> => {
    await client.call(AnswerPrompt, { id: session.id, promptId: prompt.id, answer: given }).catch((error: unknown) => {
      if (!hasCode(error, 'already-answered')) throw error;
      showBriefly('That prompt had been answered already.');
    });
  };

  return vscode.Disposable.from(
    view,
    everyHalfMinute(refresh),
    mirror.onChange(refresh),
    openOnClick(CLICK, view),
    rowCommand('belay.allow', (row: PromptRow) =>
      fitsRow(row.prompt, row.session.cwd) ? answer(row, { behavior: 'allow' }) : views.open(row.session),
    ),
    rowCommand('belay.deny', (row: PromptRow) => answer(row, { behavior: 'deny' })),
    command('belay.nextPrompt', async () => {
      const waiting = [...new Set(inboxOf(await mirror.list()).map(({ session }) => session))];
      const next = waiting[waiting.findIndex(({ id }) => id === visited) + 1] ?? waiting[0];
      visited = next?.id;
      if (next) views.open(next);
      else showBriefly('Nothing needs you.');
    }),
  );
}

function itemOf(row: InboxRow): vscode.TreeItem {
  if ('prompt' in row) return promptItem(row);
  const { session, failure } = row;
  const { label } = FAILURES[failure];
  return treeItem({
    id: `${session.id}:failure`,
    label,
    description: originOf(row),
    tooltip: `${describeFailure(session) ?? ''}\n${originOf(row)}`,
    iconPath: themeIcon(FAILED_ICON),
    contextValue: `failure ${failure}`,
    accessibilityInformation: { label: `Failed: ${label}, ${originOf(row)}` },
    command: CLICK,
  });
}

function originOf({ session, since }: InboxRow): string {
  return [waitedFor(Date.now() - since), session.name, basename(session.folder)].join(' · ');
}

function promptItem(row: PromptRow): vscode.TreeItem {
  const { session, prompt } = row;
  const label = summaryOf(prompt, session.cwd);
  const collision = prompt.alsoEditedBy && `Also edited by “${prompt.alsoEditedBy.join('”, “')}”`;
  const description = [collision, originOf(row)].filter(Boolean).join(' · ');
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
