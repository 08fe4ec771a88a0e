// Why `claude` will not do Remote Control. Its exit code does not say, so this goes by its words.
import type { ErrorCode } from '../../protocol/errors';

export interface Refusal {
  /** The cause and the next step. */
  error: string;
  errorCode?: ErrorCode;
  /** How long to wait at least before another try. None when trying again cannot help. */
  retryMs?: number;
}

const REFUSALS: [words: RegExp, error: string, more?: Omit<Refusal, 'error'>][] = [
  // First, because it goes on to name the policy or the account that could not be verified.
  [/Couldn['’]t verify/i, 'Claude Code could not reach claude.ai. Check the connection.', { retryMs: 5_000 }],
  [
    /You must be logged in|requires a (full-scope login token|claude\.ai subscription)/i,
    'Remote Control needs you to be signed in to claude.ai. Run "claude auth login", then resume the session.',
    { errorCode: 'signed-out' },
  ],
  [
    /requires claude\.ai subscription auth/i,
    'Remote Control needs a claude.ai subscription, not an API key. Remove ANTHROPIC_API_KEY and ANTHROPIC_AUTH_TOKEN from the environment, sign in with "claude auth login", then start it again.',
  ],
  [
    /only available when using Claude via api\.anthropic\.com/i,
    'Remote Control works only with Anthropic’s own API. Remove ANTHROPIC_BASE_URL, or the variable that chooses another provider, from the environment, then start it again.',
  ],
  [
    /requires feature-flag evaluation/i,
    'Remote Control is switched off by CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC or a variable like it. Remove that from the environment, then start it again.',
  ],
  [
    /Workspace not trusted/i,
    'Claude Code does not trust this folder. Run "claude" in it once and accept, then resume the session.',
    { errorCode: 'needs-trust' },
  ],
  [
    /isn['’]t enabled for this account/i,
    'Remote Control is not enabled for this account. Check your plan on claude.ai, or sign in with another account.',
  ],
  [
    /your organization['’]s policy/i,
    'Your organization has turned Remote Control off. Ask its administrator to turn it on.',
  ],
  [
    /already (being )?served/i,
    'Another bridge is serving this folder, or was a moment ago. If you started one yourself, stop it.',
    { retryMs: 15_000 },
  ],
  [
    /Rate limited \(429\)/i,
    'This account has too many bridges, so claude.ai is holding this one back. Stop one that you do not need.',
    { retryMs: 120_000 },
  ],
];

export function refusalIn(text: string): Refusal | undefined {
  const [, error, more] = REFUSALS.find(([words]) => words.test(text)) ?? [];
  return error === undefined ? undefined : { error, ...more };
}
