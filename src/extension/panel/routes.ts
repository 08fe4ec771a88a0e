// Every request that a panel's page may make.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { ReadOlder, WatchConversation } from '../../protocol/conversation';
import * as direct from '../../protocol/direct';
import { PickEffort } from '../../protocol/effort';
import * as page from '../../protocol/panel';
import { AnswerPrompt, ResumeSession } from '../../protocol/sessions';
import { RunShellCommand } from '../../protocol/shell';
import type { Proposals } from '../proposals/proposals';
import { slashCommandRoutes } from '../slash-commands/routes';
import { openSetting } from '../workbench/messages';
import type { Documents } from './documents';
import { columnBeside, openFile } from './editors';
import type { Panel, Routes } from './panel';
import { pickEffort, pickMode, pickModel } from './pickers';
import { passOn, route } from './route';
import { turnRoutes } from './turn-routes';
import type { UnsentStore } from './unsent';

export function createRoutes(
  client: Client,
  mirror: SessionMirror,
  documents: Documents,
  proposals: Proposals,
  unsent: UnsentStore,
): Routes {
  return new Map([
    passOn(client, ReadOlder),
    passOn(client, ResumeSession),
    passOn(client, direct.GetContextUsage),
    passOn(client, direct.SuggestFiles),
    passOn(client, direct.WithdrawMessage),
    passOn(client, direct.InterruptAndWithdraw),
    passOn(client, direct.StopTask),
    ...turnRoutes(client, mirror),
    ...slashCommandRoutes(client, mirror),
    route(page.PageReady, ({ id }, panel) => {
      panel.onPageReady();
      return unsent.get(id);
    }),
    route(page.Ping, () => null),
    route(page.NoteFocus, ({ focus }, panel) => panel.noteFocus(focus)),
    route(page.KeepUnsent, (params) => unsent.keep(params.id, params.unsent)),
    route(WatchConversation, async (params, panel) => {
      await panel.whenVisible();
      return client.deliver(WatchConversation, params);
    }),
    route(direct.SendMessage, (params) => client.deliver(direct.SendMessage, params)),
    route(RunShellCommand, (params) => client.deliver(RunShellCommand, params)),
    route(AnswerPrompt, (params) => proposals.answer(params)),
    route(page.PreviewProposal, (ref) => proposals.preview(ref)),
    route(page.OpenProposal, (ref, panel) => proposals.open(ref, columnBeside(panel))),
    route(page.OpenFile, ({ id, ...place }, panel) => openFile(mirror.get(id).cwd, place, columnBeside(panel))),
    route(page.OpenText, async ({ title, text }, panel) => {
      const uri = documents.add(title, () => text);
      await vscode.window.showTextDocument(uri, { viewColumn: columnBeside(panel) });
    }),
    route(page.CopyText, ({ text }) => vscode.env.clipboard.writeText(text)),
    route(page.PickModel, ({ id, current }) => pickModel(client, id, current)),
    route(PickEffort, ({ id, model }) => pickEffort(client, mirror.get(id), model)),
    route(page.RunAction, async ({ action }, panel) => {
      // The result is dropped, since what a command returns may not be serialisable.
      await runAction(client, mirror, panel, action);
    }),
  ]);
}

function runAction(client: Client, mirror: SessionMirror, { id, view }: Panel, action: page.Action): unknown {
  const { executeCommand } = vscode.commands;
  switch (action) {
    case 'resume':
    case 'retry':
    case 'dismiss':
    case 'stop':
    case 'kill':
    case 'open':
    case 'continueHere':
    case 'showQrCode':
    case 'signIn':
      return executeCommand(`belay.${action}`, id);
    case 'history':
      return executeCommand(view.isSideBar ? 'belay.sideBar.history' : 'belay.history', id);
    case 'locateClaude':
      return openSetting('belay.claudePath');
    case 'trust':
      return executeCommand('workbench.trust.manage');
    case 'reconnect':
      return mirror.start();
    case 'pickMode':
      return pickMode(client, mirror.get(id));
  }
}
