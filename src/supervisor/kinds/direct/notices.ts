// Notices about the messages that a run left unfinished, so that none is dropped silently.
import { plural } from '../../../common/text';
import { textAndImages } from '../../claude/items';
import { listed } from '../notices';
import type { Evidence } from './evidence';
import type { DirectState, Message } from './state';

export const RESUMED = 'Claude was cut off with work unfinished. Belay has resumed the conversation.';

export function undeliveredNotice(messages: Message[]): string | undefined {
  const texts = messages.filter(({ started }) => !started).map(({ content }) => textAndImages(content).text);
  return listed(`The session ended before Claude took up ${plural(texts.length, 'queued message')}:`, texts);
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
