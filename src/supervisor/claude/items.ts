// Turns the messages of `claude` into a conversation's items. The stream and the transcript share these shapes, and
// get the same ids from here, which is what lets the two be joined.
import type { SDKAssistantMessage } from '@anthropic-ai/claude-agent-sdk';
import { stripVTControlCharacters } from 'node:util';
import type { Change, Image, Item, ItemBody } from '../../protocol/conversation';
import type { ToolInput } from '../../protocol/session';
import type { Content } from './stream';

export interface Origin {
  uuid: string;
  at: number;
  parent?: string;
}

export const SIGNED_OUT = 'Claude Code is not signed in. Run "claude auth login", then retry.';

/** What `claude` puts in a reply's place when it resumes a turn that was cut off. */
const FILLER = 'No response requested.';

/** How `claude` tells the model that a call was interrupted. With a reason from the user, it reads otherwise. */
const INTERRUPTED_CALL = /^The user doesn't want to proceed with this tool use\.[^\n]{0,200} STOP what you are doing/;

/** Throws for a message in an unknown shape, which is then passed over here rather than break every viewer. */
export function put({ uuid, at, parent }: Origin, body: ItemBody, id = uuid): Change {
  if (typeof (body.kind === 'tool' ? body.name : body.text) !== 'string') throw new TypeError('An item needs text.');
  return { op: 'put', item: { ...body, id, at, parent } satisfies Item };
}

export function notice(origin: Origin, level: 'info' | 'warning' | 'error', text: string): Change {
  return put(origin, { kind: 'notice', level, text });
}

/** A block has no uuid while it streams, so it goes by its place in the model's message. */
export function blockId(messageId: string, index: number): string {
  return `${messageId}:${index}`;
}

/** `firstIndex` is the place of the message's first block in the model's whole reply. */
export function assistantChanges(
  { message, error }: Pick<SDKAssistantMessage, 'message' | 'error'>,
  origin: Origin,
  firstIndex: number,
): Change[] {
  const synthetic = message.model === '<synthetic>';
  return message.content.flatMap((block, offset): Change | [] => {
    const id =
      synthetic || origin.parent ? origin.uuid + (offset || '').toString() : blockId(message.id, firstIndex + offset);
    if (block.type === 'tool_use') {
      return put(origin, { kind: 'tool', name: block.name, input: (block.input ?? {}) as ToolInput }, block.id);
    }
    if (block.type === 'thinking' && block.thinking) return put(origin, { kind: 'thinking', text: block.thinking }, id);
    if (block.type !== 'text' || (synthetic && block.text === FILLER)) return [];
    if (error === 'authentication_failed') {
      return put(
        origin,
        { kind: 'notice', level: 'error', text: `${block.text}\n${SIGNED_OUT}`, code: 'signed-out' },
        id,
      );
    }
    if (synthetic || error)
      return put(origin, { kind: 'notice', level: error ? 'error' : 'info', text: block.text }, id);
    return put(origin, { kind: 'assistant', text: block.text }, id);
  });
}

export function resultChanges(content: Content): Change[] {
  if (typeof content === 'string') return [];
  return content.flatMap((block) => {
    if (block.type !== 'tool_result') return [];
    const result = { ...textAndImages((block.content ?? '') as Content), isError: block.is_error === true };
    const interrupted = result.isError && INTERRUPTED_CALL.test(result.text);
    return {
      op: 'result',
      id: block.tool_use_id,
      result: interrupted ? { text: 'Interrupted.', isError: true, interrupted } : result,
    };
  });
}

/** What `claude` itself writes under the user's role, as a notice; undefined for words of the user's own. */
export function harnessChanges(text: string, origin: Origin): Change[] | undefined {
  if (text.startsWith('[Request interrupted by user')) return [notice(origin, 'info', 'Interrupted.')];
  if (/^<(task-notification|local-command-caveat|system-reminder)>/.test(text)) return [];
  const tag = /^<((?:local-command|bash)-std(?:out|err))>/.exec(text)?.[1];
  if (!tag) return undefined;
  const output = stripVTControlCharacters(tagged(text, tag) ?? '').trim();
  return output ? [notice(origin, 'info', output)] : [];
}

export function userChanges(content: Content, origin: Origin): Change[] {
  const { text, images } = textAndImages(content);
  if (!text && !images) return [];
  const command = text.startsWith('<command-') ? tagged(text, 'command-name') : undefined;
  const typed = command ? `${command} ${tagged(text, 'command-args') ?? ''}`.trim() : text;
  return [put(origin, { kind: 'user', text: typed, images })];
}

export function textAndImages(content: Content): { text: string; images?: Image[] } {
  if (typeof content === 'string') return { text: content };
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const images = content.flatMap((block) =>
    block.type === 'image' && block.source.type === 'base64'
      ? { mediaType: block.source.media_type, data: block.source.data }
      : [],
  );
  return images.length > 0 ? { text, images } : { text };
}

function tagged(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.lastIndexOf(`</${tag}>`);
  return start === -1 || end === -1 ? undefined : text.slice(start + tag.length + 2, end);
}
