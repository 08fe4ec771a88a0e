// What a panel's page asks for a slash command that Belay carries out itself.
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { GetCatalog } from '../../protocol/direct';
import type { Route } from '../panel/panel';
import { passOn } from '../panel/route';

export function slashCommandRoutes(client: Client, mirror: SessionMirror): [string, Route][] {
  void mirror;
  return [passOn(client, GetCatalog)];
}
