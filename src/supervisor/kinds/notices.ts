// Notices that more than one kind gives.
import { oneLine, plural } from '../../common/text';
import { summarizeCall } from '../../common/tools';
import type { Prompt } from '../../protocol/session';

const QUOTE_LENGTH = 1_000;

export function unansweredNotice(prompts: Prompt[]): string | undefined {
  const calls = prompts.map(({ tool, input }) => summarizeCall(tool, input));
  return listed(`The session ended with ${plural(calls.length, 'prompt')} open, which nobody has approved:`, calls);
}

/** Nothing for an empty list. */
export function listed(heading: string, lines: string[]): string | undefined {
  return lines.length === 0 ? undefined : [heading, ...lines.map((line) => oneLine(line, QUOTE_LENGTH))].join('\n');
}
