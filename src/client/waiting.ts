import { BelayError } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import type { Client } from './client';
import { followSessions } from './follow';

/** Waits, across supervisors, until the session passes the check. */
export async function sessionWhen(
  client: Client,
  id: string,
  check: (session: SessionView) => boolean,
): Promise<SessionView> {
  for await (const { changed, removed, whole } of followSessions(client)) {
    const session = changed.find((other) => other.id === id);
    if (session && check(session)) return session;
    if (!session && (whole || removed.includes(id))) break;
  }
  throw new BelayError(`Session ${id} has been forgotten.`);
}

/** Waits until the session has started or failed. A terminal that has reported nothing yet may still fail. */
export function started(client: Client, id: string): Promise<SessionView> {
  return sessionWhen(
    client,
    id,
    ({ status, error }) => error !== null || (status !== 'starting' && status !== 'running'),
  );
}

/** Waits until the session's move is over. Throws when it failed or was cancelled. */
export async function moved(client: Client, id: string, to: SessionView['kind']): Promise<SessionView> {
  const session = await sessionWhen(client, id, ({ movingTo }) => movingTo === null);
  if (session.moveError) throw new BelayError(session.moveError);
  if (session.kind !== to || !session.live)
    throw new BelayError(`The move of session ${id} was called off.`, 'called-off');
  return session;
}
