import type { Client } from '../../client/client';
import { started } from '../../client/waiting';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { CreateSession, type NewSession } from '../../protocol/sessions';
import { showError } from '../workbench/messages';
import { withAgreements, type Agreements } from './agreements';
import type { Views } from './views';

export async function startSession(
  client: Client,
  views: Views,
  request: NewSession,
): Promise<SessionView | undefined> {
  const create = (agreed: Agreements): Promise<SessionView> => client.call(CreateSession, { ...request, ...agreed });
  const session = await withAgreements(request.folder, create, request.kind);
  if (session && session.kind !== 'server') views.open(session);
  if (session) void reportStart(client, views, session.id);
  return session;
}

/** Shows the error of a session that failed to start, unless its panel shows it. A crash has its own notification. */
export async function reportStart(client: Client, views: Views, id: string): Promise<void> {
  const session = await started(client, id).catch(() => undefined);
  if (!session?.error || session.status === 'crashed') return;
  if (!views.showsErrorOf(id)) showError(new BelayError(session.error, session.errorCode ?? undefined), id);
}
