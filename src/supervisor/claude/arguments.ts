// The command lines of `claude`.
import { BelayError } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';

export const STREAM_ARGS = [
  '-p',
  ...['--input-format', 'stream-json', '--output-format', 'stream-json'],
  ...['--verbose', '--include-partial-messages', '--replay-user-messages', '--include-hook-events'],
  ...['--permission-prompt-tool', 'stdio'],
];

export const STREAM_VARIABLES = {
  // Puts a message in the transcript before the model sees it, so that no kill leaves work with no trace of its cause.
  CLAUDE_CODE_EAGER_FLUSH: '1',
  CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
  CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING: 'true',
};

/** Flags that would take a session's conversation, protocol or process out of Belay's hands, and what to use. */
const RESERVED: [RegExp, string][] = [
  [/^(-r|--resume|-c|--continue|--session-id|--fork-session|--from-pr|--teleport)$/, "use Belay's own --resume"],
  [/^(-w|--worktree)$/, "use Belay's own --worktree"],
  [/^(--remote-control|--rc)$/, 'choose the kind "interactive"'],
  [/^(--permission-mode|--dangerously-skip-permissions)$/, "use Belay's own choice of permission mode"],
  [/^--$/, 'put the prompt before the flags'],
  [
    /^(-p|--print|--(in|out)put-format|--permission-prompt-tool|--no-session-persistence|--bg|--background|--tmux)$/,
    'leave it out',
  ],
];

export function checkExtraArgs(args: readonly string[]): void {
  for (const arg of args) {
    const flag = arg.split('=', 1).join('');
    const advice = RESERVED.find(([pattern]) => pattern.test(flag))?.[1];
    if (advice) throw new BelayError(`Belay cannot pass ${flag} on to claude: ${advice}.`);
  }
}

/**
 * A prompt among the arguments is for the first start only. Which word is one depends on every flag before it, but
 * `claude` takes only the first, and ignores an empty one.
 */
export function withoutPrompt(args: string[]): string[] {
  return args.some((arg) => !arg.startsWith('-')) ? ['', ...args] : args;
}

/** `--flag=value`, so that a value that starts with a dash is still a value. Nothing for no value. */
export function option(flag: string, value: string | number | null | undefined): string[] {
  return value === null || value === undefined ? [] : [`${flag}=${value}`];
}

/** `claude` refuses to start as root with bypassing even allowed, except in a sandbox. */
export function mayAllowBypass(environment: Environment): boolean {
  return process.getuid?.() !== 0 || environment.IS_SANDBOX === '1';
}
