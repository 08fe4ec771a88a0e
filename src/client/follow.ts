import { WatchLog, type LogUpdate } from '../protocol/bridge';
import { WatchConversation, type ConversationUpdate } from '../protocol/conversation';
import type { Client } from './client';

/**
 * A conversation's snapshot and then its changes, across supervisors. The next update is asked for only when the
 * last has been taken, so a slow consumer gets larger batches or a new snapshot, never a backlog.
 * Throws when the session is gone or no supervisor can be reached.
 */
export async function* followConversation(
  client: Client,
  id: string,
  signal?: AbortSignal,
): AsyncGenerator<ConversationUpdate> {
  for (let cursor: string | undefined; ;) {
    const update = await client.deliver(WatchConversation, { id, cursor });
    if (signal?.aborted) return;
    if (update.cursor !== cursor) yield update;
    cursor = update.cursor;
  }
}

/** A bridge's redacted log, across its spawns and across supervisors. */
export async function* followLog(client: Client, id: string, signal?: AbortSignal): AsyncGenerator<LogUpdate> {
  for (let cursor: string | undefined; ;) {
    const update = await client.deliver(WatchLog, { id, cursor });
    if (signal?.aborted) return;
    yield update;
    cursor = update.cursor;
  }
}
