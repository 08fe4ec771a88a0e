// Every request that a panel's page may make.
import * as vscode from 'vscode';
import { ReadOlder, WatchConversation } from '../../protocol/conversation';
import {
  GetCatalog,
  GetContextUsage,
  InterruptAndWithdraw,
  SendMessage,
  StopTask,
  SuggestFiles,
  WithdrawMessage,
} from '../../protocol/direct';
import { BelayError } from '../../protocol/errors';
import {
  CopyText,
  KeepUnsent,
  OfferRewind,
  OpenFile,
  OpenProposal,
  OpenText,
  PageReady,
  PickModel,
  Ping,
  PreviewProposal,
  RunAction,
  type Action,
} from '../../protocol/panel';
import type { Request } from '../../protocol/request';
import { AnswerPrompt, ResumeSession } from '../../protocol/sessions';
import { openSetting } from '../messages';
import { offerRewind } from './changes';
import { columnBeside, openFile } from './editors';
import type { Panel } from './panel';
import { pickMode, pickModel } from './pickers';
import { sessionOf, type Services } from './services';

type Route = (params: unknown, panel: Panel) => unknown;
export type Routes = ReadonlyMap<string, Route>;

export function createRoutes(services: Services): Routes {
  const { client, documents, proposals, unsent } = services;
  const passOn = <Params>(request: Request<Params, unknown>): [string, Route] =>
    route(request, (params) => client.call(request, params));

  return new Map([
    passOn(ReadOlder),
    passOn(GetCatalog),
    passOn(GetContextUsage),
    passOn(SuggestFiles),
    passOn(WithdrawMessage),
    passOn(InterruptAndWithdraw),
    passOn(StopTask),
    passOn(ResumeSession),
    route(PageReady, ({ id }, panel) => {
      panel.greet();
      return unsent.get(id);
    }),
    route(Ping, () => null),
    route(KeepUnsent, (params) => unsent.keep(params.id, params.unsent)),
    route(WatchConversation, async (params, panel) => {
      await panel.whenVisible();
      return client.deliver(WatchConversation, params);
    }),
    route(SendMessage, (params) => client.deliver(SendMessage, params)),
    route(AnswerPrompt, (params) => proposals.answer(params)),
    route(PreviewProposal, (ref) => proposals.preview(ref)),
    route(OpenProposal, (ref, panel) => proposals.open(ref, columnBeside(panel))),
    route(OpenFile, ({ id, ...place }, panel) => openFile(sessionOf(services, id).cwd, place, columnBeside(panel))),
    route(OpenText, ({ title, text }, panel) => documents.show(title, text, columnBeside(panel))),
    route(CopyText, ({ text }) => vscode.env.clipboard.writeText(text)),
    route(OfferRewind, ({ id, messageId }) => offerRewind(services, sessionOf(services, id), messageId)),
    route(PickModel, ({ id, current }) => pickModel(services, id, current)),
    route(RunAction, async ({ id, action }) => {
      // What a command returns may not survive the way to the page.
      await runAction(services, id, action);
    }),
  ]);
}

function route<Params, Result>(
  request: Request<Params, Result>,
  handle: (params: Params, panel: Panel) => null extends Result ? unknown : Result | Promise<Result>,
): [string, Route] {
  const serve: Route = (params, panel) => {
    const parsed = request.schema?.safeParse(params);
    if (!parsed?.success) throw new BelayError(`That is not valid for ${request.method}.`);
    return handle(parsed.data, panel);
  };
  return [request.method, serve];
}

function runAction(services: Services, id: string, action: Action): unknown {
  const { executeCommand } = vscode.commands;
  switch (action) {
    case 'resume':
    case 'kill':
    case 'signIn':
    case 'history':
      return executeCommand(`belay.${action}`, id);
    case 'locateClaude':
      return openSetting('belay.claudePath');
    case 'trust':
      return executeCommand('workbench.trust.manage');
    case 'reconnect':
      return services.mirror.start();
    case 'pickMode':
      return pickMode(services, sessionOf(services, id));
  }
}
