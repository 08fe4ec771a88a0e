// Starting a session, with the questions that only the supervisor knows are needed.
import { started } from '../../client/waiting';
import { BelayError, hasCode } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { CreateSession, type NewSession } from '../../protocol/sessions';
import type { Context } from '../context';
import { confirm, showError } from '../messages';
import type { Views } from '../views';
import { requireTrust } from '../workspace';

export interface Agreements {
  trust?: boolean;
  confirmed?: boolean;
}

export async function startSession(
  context: Context,
  views: Views,
  request: NewSession,
): Promise<SessionView | undefined> {
  requireTrust();
  context.mirror.start();
  const session = await withAgreements(request.folder, (agreed) =>
    context.client.call(CreateSession, { ...request, ...agreed }),
  );
  if (session && session.kind !== 'server') views.open(session);
  if (session) void reportStart(context, views, session.id);
  return session;
}

/** Tries, asks the user for whatever agreement was missing, and tries again. Undefined when the user declines. */
export async function withAgreements<Result>(
  folder: string,
  attempt: (agreed: Agreements) => Promise<Result>,
  agreed: Agreements = {},
): Promise<Result | undefined> {
  try {
    return await attempt(agreed);
  } catch (error) {
    if (hasCode(error, 'needs-trust') && !agreed.trust) {
      const detail =
        `Anyone signed in to your Claude account will be able to run Claude Code in ${folder} from claude.ai or a phone. ` +
        'Belay will record in .claude.json that you trust this folder and agree to Remote Control.';
      if (!(await confirm('Use Remote Control in this folder?', detail, 'Trust and Continue'))) return undefined;
      return withAgreements(folder, attempt, { ...agreed, trust: true });
    }
    if (hasCode(error, 'needs-confirmation') && !agreed.confirmed) {
      const detail = 'In this session Claude will run any command and change any file without asking.';
      if (!(await confirm('Bypass all permission prompts?', detail, 'Bypass Permissions'))) return undefined;
      return withAgreements(folder, attempt, { ...agreed, confirmed: true });
    }
    throw error;
  }
}

/**
 * Tells the user who started a session when it turns out not to work, unless its panel says so already. A crash
 * has a notification of its own.
 */
export async function reportStart({ client }: Context, views: Views, id: string): Promise<void> {
  const session = await started(client, id).catch(() => undefined);
  if (!session?.error || session.status === 'crashed') return;
  if (!views.panels.isVisible(id)) showError(new BelayError(session.error, session.errorCode ?? undefined), id);
}
