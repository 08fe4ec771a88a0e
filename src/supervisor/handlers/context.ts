import type { Peer } from '../peers';
import type { Registry } from '../sessions/registry';

/** What a group of handlers gets for each client that connects. */
export interface HandlerContext {
  peer: Peer;
  registry: Registry;
}
