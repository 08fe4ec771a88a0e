// What a panel's page asks about past messages and running commands.
import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { SendMessage } from '../../protocol/direct';
import { OfferRewind } from '../../protocol/panel';
import { OfferRewindForEdit, OpenFork } from '../../protocol/panel-turns';
import * as turns from '../../protocol/turns';
import { forkName } from './history';
import type { Route } from './panel';
import { offerRewind } from './rewind';
import { passOn, route } from './route';

const CONVERSATION_GOES = 'The conversation goes back too, and your edited message is sent.';

export function turnRoutes(client: Client, mirror: SessionMirror): [string, Route][] {
  return [
    passOn(client, turns.PrepareEdit),
    passOn(client, turns.SendToBackground),
    route(turns.RewindConversation, (params) => client.deliver(turns.RewindConversation, params)),
    route(turns.ReadCommandOutput, async (params, panel) => {
      await panel.whenVisible();
      return client.deliver(turns.ReadCommandOutput, params);
    }),
    route(OfferRewind, ({ id, points }) => offerRewind(client, mirror.get(id), points)),
    route(OfferRewindForEdit, ({ id, points }) => offerRewind(client, mirror.get(id), points, CONVERSATION_GOES)),
    route(OpenFork, async ({ id, messageId, message }) => {
      const fork = await client.call(turns.ForkAtMessage, { id, messageId, name: forkName(mirror.get(id).name) });
      if (message) await client.deliver(SendMessage, { ...message, id: fork, messageId: randomUUID() });
      await vscode.commands.executeCommand('belay.open', fork);
    }),
  ];
}
