// Notices about the messages and prompts that a run left unfinished, so that none is dropped silently.
import { oneLine, plural } from '../../../common/text';
import type { Prompt } from '../../../protocol/session';
import { textAndImages } from '../../claude/items';
import type { Evidence } from './evidence';
import { describeCall } from './fold-turn';
import type { DirectState, Message } from './state';

const QUOTE_LENGTH = 1_000;

export const RESUMED = 'Claude was cut off with work unfinished. Belay has resumed the conversation.';

export function undeliveredNotice(messages: Message[]): string | undefined {
  const texts = messages.filter(({ started }) => !started).map(({ content }) => textAndImages(content).text);
  return listed(`The session ended before Claude took up ${plural(texts.length, 'queued message')}:`, texts);
}

export function unansweredNotice(prompts: Prompt[]): string | undefined {
  const calls = prompts.map(({ id, tool, input }) => describeCall(id, tool, input).summary);
  return listed(`The session ended with ${plural(calls.length, 'prompt')} open, which nobody has approved:`, calls);
}

/** `claude` writes a turn down before it ends it, but does not sync it, so a power cut can still take it away. */
export function forgottenNotice({ done, exited }: DirectState, evidence: Evidence): string | undefined {
  const texts = exited ? [] : done.filter(({ id }) => !evidence.messageIds.has(id)).map(({ text }) => text);
  return listed(
    `Claude Code's transcript lacks ${plural(texts.length, 'answered message')}, which Claude no longer remembers:`,
    texts,
  );
}

export function together(...notices: (string | false | undefined)[]): string | undefined {
  return notices.filter(Boolean).join('\n') || undefined;
}

/** Nothing for an empty list. */
export function listed(heading: string, lines: string[]): string | undefined {
  return lines.length === 0 ? undefined : [heading, ...lines.map((line) => oneLine(line, QUOTE_LENGTH))].join('\n');
}
