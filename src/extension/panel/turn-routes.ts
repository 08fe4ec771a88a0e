// What a panel's page asks about past messages and running commands.
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { OfferRewind } from '../../protocol/panel';
import type { Route } from './panel';
import { offerRewind } from './rewind';
import { route } from './route';

export function turnRoutes(client: Client, mirror: SessionMirror): [string, Route][] {
  return [route(OfferRewind, ({ id, points }) => offerRewind(client, mirror.get(id), points))];
}
