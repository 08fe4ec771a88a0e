// How `claude` tells that the API has failed, and how it is made to wait that out.
import type { SDKAssistantMessageError } from '@anthropic-ai/claude-agent-sdk';
import type { Environment } from '../../protocol/supervisor';
import type { FailureCause } from '../../protocol/turn';

/** With it, `claude` waits for a limit or an outage inside its turn, where no tool can run twice. */
export const WATCHDOG = { CLAUDE_CODE_RETRY_WATCHDOG: '1' };

export function choosesWatchdog(environment: Environment): boolean {
  return Object.keys(environment).some((name) => name.toUpperCase() in WATCHDOG);
}

/** For the environment that a keeper hands back, where Belay's own value would pass for the user's. */
export function withoutWatchdog(environment: Environment): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !(name in WATCHDOG)));
}

const CAUSES: Partial<Record<SDKAssistantMessageError, FailureCause>> = {
  authentication_failed: 'signed_out',
  oauth_org_not_allowed: 'signed_out',
  cloud_credential_error: 'signed_out',
  verification_required: 'signed_out',
  account_on_hold: 'billing',
  billing_error: 'billing',
  rate_limit: 'usage_limit',
  overloaded: 'overloaded',
  invalid_request: 'refused',
  model_not_found: 'refused',
};

/** `status` is the HTTP status, which a request that got no answer lacks. */
export function causeOf(error: SDKAssistantMessageError | undefined, status: number | null | undefined): FailureCause {
  const named = error && CAUSES[error];
  if (named) return named;
  if (!status) return error === 'server_error' ? 'network' : 'other';
  if (status === 401) return 'signed_out';
  if (status === 402) return 'billing';
  if (status === 429) return 'usage_limit';
  return status >= 500 || status === 408 ? 'overloaded' : 'refused';
}
