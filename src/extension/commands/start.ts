// Starting a session, with the questions that only the supervisor knows are needed.
import { started } from '../../client/waiting';
import { BelayError, hasCode } from '../../protocol/errors';
import type { Kind, SessionView } from '../../protocol/session';
import { CreateSession, type NewSession } from '../../protocol/sessions';
import type { Context } from '../context';
import { confirm, showError } from '../messages';
import type { Views } from '../views';

export interface Agreements {
  trust?: boolean;
  confirmed?: boolean;
}

export async function startSession(
  context: Context,
  views: Views,
  request: NewSession,
): Promise<SessionView | undefined> {
  context.mirror.start();
  const create = (agreed: Agreements): Promise<SessionView> =>
    context.client.call(CreateSession, { ...request, ...agreed });
  const session = await withAgreements(request.folder, create, request.kind);
  if (session && session.kind !== 'server') views.open(session);
  if (session) void reportStart(context, views, session.id);
  return session;
}

/** Tries, asks the user for whatever agreement was missing, and tries again. Undefined when the user declines. */
export async function withAgreements<Result>(
  folder: string,
  attempt: (agreed: Agreements) => Promise<Result>,
  kind?: Kind,
): Promise<Result | undefined> {
  for (const agreed: Agreements = {}; ;) {
    try {
      return await attempt(agreed);
    } catch (error) {
      if (hasCode(error, 'needs-trust') && !agreed.trust) {
        agreed.trust = await (kind === 'terminal' ? askForTrust(folder) : askForRemoteControl(folder));
        if (!agreed.trust) return undefined;
      } else if (hasCode(error, 'needs-confirmation') && !agreed.confirmed) {
        const detail = 'In this session Claude will run any command and change any file without asking.';
        agreed.confirmed = await confirm('Bypass all permission prompts?', detail, 'Bypass Permissions');
        if (!agreed.confirmed) return undefined;
      } else throw error;
    }
  }
}

function askForTrust(folder: string): Promise<boolean> {
  const detail = `In a terminal, Claude Code runs only where it has been trusted. Belay will record in .claude.json that you trust ${folder}.`;
  return confirm('Let Claude Code trust this folder?', detail, 'Trust and Continue');
}

function askForRemoteControl(folder: string): Promise<boolean> {
  const detail =
    `Anyone signed in to your Claude account will be able to run Claude Code in ${folder} from claude.ai or a phone. ` +
    'Belay will record in .claude.json that you trust this folder and agree to Remote Control.';
  return confirm('Use Remote Control in this folder?', detail, 'Trust and Continue');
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
