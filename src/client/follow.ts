import { WatchLog, type LogUpdate } from '../protocol/bridge';
import { WatchConversation, type ConversationUpdate } from '../protocol/conversation';
import { hasCode } from '../protocol/errors';
import { POLL_MS } from '../protocol/limits';
import { WatchSessions, type SessionUpdate } from '../protocol/sessions';
import { pause, within } from '../system/timing';
import { isOutage, type Client } from './client';

/** Keeps a supervisor that dies at once from being restarted in a tight loop. */
const RECONNECT_MS = 50;
/** With a poll this late, what the client knows may be out of date. */
const LATE_MS = 2 * POLL_MS;

/** The list of sessions and then its changes. Each new supervisor gives the `whole` list again. */
export async function* followSessions(
  client: Client,
  onOutage?: () => void,
): AsyncGenerator<SessionUpdate & { whole: boolean }> {
  // Revisions belong to one supervisor, so this loop holds on to one link.
  let connection = await client.connect();
  for (let revision: number | undefined; ;) {
    try {
      const answer = client.call(WatchSessions, { revision }, connection);
      const late = !(await within(LATE_MS, answer));
      if (late) onOutage?.();
      const update = await answer;
      if (late || update.revision !== revision) yield { ...update, whole: revision === undefined };
      revision = update.revision;
    } catch (error) {
      if (!isOutage(error)) throw error;
      onOutage?.();
      revision = undefined;
      // A silent supervisor is asked again on the same link, whose end then says that it was found hung.
      if (hasCode(error, 'deadline')) continue;
      await pause(RECONNECT_MS);
      connection = await client.connect();
    }
  }
}

/**
 * A conversation's snapshot and then its changes, across supervisors. The next update is asked for only when the
 * last has been taken, so a slow consumer gets larger batches or a new snapshot, never a backlog.
 * Throws when the session is gone or no supervisor can be reached.
 */
export async function* followConversation(client: Client, id: string): AsyncGenerator<ConversationUpdate> {
  for (let cursor: string | undefined; ;) {
    const update = await client.deliver(WatchConversation, { id, cursor });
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
