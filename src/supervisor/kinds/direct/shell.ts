// The part of the fold that follows a command of the user's own. It is no turn, and can run beside one.
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Change } from '../../../protocol/conversation';
import type { ShellResult } from '../../../protocol/shell';
import { put, textsOf } from '../../claude/items';
import { shellOutcomeIn, shellResultIn } from '../../claude/shell';
import type { Content, StreamMessage } from '../../claude/stream';
import type { RunReport } from '../driver';
import type { DirectState } from './state';

/** `claude` prints the result as a user's message, under an id of its own. */
export function shellResultOf(
  { shell, messageIds }: DirectState,
  { uuid = '', message: { content } }: Pick<SDKUserMessage, 'message'> & { uuid?: string },
): ShellResult | undefined {
  const outcome = shell && typeof content === 'string' && !messageIds.includes(uuid) && shellOutcomeIn(content);
  return outcome ? { id: shell.id, command: shell.command, ...outcome } : undefined;
}

export function resultIdsIn(content: Content): string[] {
  return textsOf(content).flatMap((block) => shellResultIn(block)?.id ?? []);
}

/** `claude` echoes a message once that is in the conversation, which one that a hook blocks never is. */
export function shellReport(state: DirectState, message: StreamMessage): RunReport | undefined {
  if (message.type !== 'user') return undefined;
  const [shellResult, deliveredResults] = [shellResultOf(state, message), resultIdsIn(message.message.content)];
  return shellResult || deliveredResults.length > 0 ? { shellResult, deliveredResults } : undefined;
}

export function shellChange({ id, command, at }: NonNullable<DirectState['shell']>, result?: ShellResult): Change {
  return put({ uuid: id, at }, { kind: 'shell', text: `!${command}`, result });
}
