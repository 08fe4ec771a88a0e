// Turns the messages of `claude` into a conversation's items. The stream and the transcript share these shapes, and
// get the same ids from here, which is what lets the two be joined.
import type { SDKAssistantMessage, SDKMessageOrigin } from '@anthropic-ai/claude-agent-sdk';
import { stripVTControlCharacters } from 'node:util';
import { sentContextOf } from '../../common/editor-context';
import { readUserText } from '../../common/user-words';
import type { Change, Image, Item, ItemBody } from '../../protocol/conversation';
import type { ToolInput } from '../../protocol/session';
import { isAttachment } from './mentions';
import { shellResultIn } from './shell';
import type { Content } from './stream';

export interface Origin {
  uuid: string;
  at: number;
  parent?: string;
}

export const SIGNED_OUT = 'Claude Code is not signed in. Run "claude auth login", then retry.';

export const INTERRUPTED = 'Interrupted.';

/** What `claude` puts in a reply's place when it resumes a turn that was cut off. */
const FILLER = 'No response requested.';

/** How `claude` tells the model that a call was interrupted. With a reason from the user, it reads otherwise. */
const INTERRUPTED_CALL = /^The user doesn't want to proceed with this tool use\.[^\n]{0,200} STOP what you are doing/;

/** Who besides the user can send a message into a conversation. */
const SENDERS: Partial<Record<SDKMessageOrigin['kind'], string>> = {
  channel: 'a channel',
  peer: 'another session',
  'task-notification': 'a task',
  coordinator: 'a coordinating agent',
  observer: 'an observing agent',
  'observer-activity': 'an observing agent',
  'auto-continuation': 'Claude Code',
};

/** Throws for a message in an unknown shape, which is then passed over here rather than break every viewer. */
export function put({ uuid, at, parent }: Origin, body: ItemBody & Pick<Item, 'uuid'>, id = uuid): Change {
  if (typeof (body.kind === 'tool' ? body.name : body.text) !== 'string') throw new TypeError('An item needs text.');
  return { op: 'put', item: { ...body, id, at, parent } satisfies Item };
}

export function notice(origin: Origin, level: 'info' | 'warning' | 'error', text: string): Change {
  return put(origin, { kind: 'notice', level, text });
}

export function skippedLine(origin: Origin, excess: string): Change {
  return notice(origin, 'warning', `A line from claude was skipped: ${excess}.`);
}

/** A block has no uuid while it streams, so it goes by its place in the model's message. */
export function blockId(messageId: string, index: number): string {
  return `${messageId}:${index}`;
}

/** `firstIndex` is the place of the message's first block in the model's whole reply. Without it, ids are uuids. */
export function assistantChanges(
  { message, error }: Pick<SDKAssistantMessage, 'message' | 'error'>,
  origin: Origin,
  firstIndex?: number,
): Change[] {
  const synthetic = message.model === '<synthetic>';
  const content = message.content as string | typeof message.content;
  const blocks = typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;
  return blocks.flatMap((block, offset): Change | [] => {
    if (block.type === 'tool_use') {
      return put(origin, { kind: 'tool', name: block.name, input: (block.input ?? {}) as ToolInput }, block.id);
    }
    const uuid = origin.uuid + (offset || '').toString();
    const id = firstIndex === undefined || origin.parent ? uuid : blockId(message.id, firstIndex + offset);
    if (block.type === 'thinking' && hasText(block.thinking))
      return put(origin, { kind: 'thinking', text: block.thinking, uuid }, id);
    if (block.type !== 'text' || !hasText(block.text) || (synthetic && block.text === FILLER)) return [];
    if (error === 'authentication_failed') {
      const text = `${block.text}\n${SIGNED_OUT}`;
      return put(origin, { kind: 'notice', level: 'error', text, code: 'signed-out' }, uuid);
    }
    if (synthetic || error) return notice({ ...origin, uuid }, error ? 'error' : 'info', block.text);
    return put(origin, { kind: 'assistant', text: block.text, uuid }, id);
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
      result: interrupted ? { text: INTERRUPTED, isError: true, interrupted } : result,
    };
  });
}

/**
 * What a message under the user's role shows: their own words as theirs, and the rest as notices or not at all.
 * `ids` are those of the messages that `claude` merged into it, and `from` is who `claude` says sent it.
 */
export function userChanges(
  content: Content,
  origin: Origin,
  { ids = [], from }: { ids?: string[]; from?: SDKMessageOrigin } = {},
): Change[] {
  const { words, output = '', continuation, interrupted } = readUserText(textsOf(content));
  if (interrupted) return [notice(origin, 'info', INTERRUPTED)];
  if (from && SENDERS[from.kind])
    return hasText(words) ? [notice(origin, 'info', `From ${SENDERS[from.kind]}:\n${words}`)] : [];
  const { images } = textAndImages(content);
  const context = sentContextOf(textsOf(content));
  const hasWords = hasText(words) || (!!images && !continuation);
  const printed = stripVTControlCharacters(output).trim();
  const beside = (part: string, id?: string): Origin =>
    hasWords ? { ...origin, uuid: id && id !== origin.uuid ? id : `${origin.uuid}:${part}` } : origin;
  return [
    ...textsOf(content).flatMap((block) => sentCommand(block, origin)),
    ...(continuation ? [notice(beside('belay', ids[0]), 'info', `Belay told Claude:\n${continuation}`)] : []),
    ...(hasWords ? [put(origin, { kind: 'user', text: words, images, context })] : []),
    ...(printed ? [notice(beside('output'), 'info', printed)] : []),
  ];
}

function sentCommand(block: string, origin: Origin): Change | [] {
  const result = shellResultIn(block);
  return result ? put(origin, { kind: 'shell', text: `!${result.command}`, result, sent: true }, result.id) : [];
}

/** For a message that went through Belay. It shows even if it looks like context alone, so that none vanishes. */
export function sentChanges(content: Content, origin: Origin): Change[] {
  const changes = userChanges(content, origin);
  return changes.length > 0 ? changes : [put(origin, { kind: 'user', ...textAndImages(content) })];
}

export function textsOf(content: Content): string[] {
  return typeof content === 'string'
    ? [content]
    : content.flatMap((block) => (block.type === 'text' ? block.text : []));
}

export function textAndImages(content: Content): { text: string; images?: Image[] } {
  if (typeof content === 'string') return { text: content };
  const text = textsOf(content)
    .filter((block) => !isAttachment(block) && !shellResultIn(block))
    .join('\n');
  const images = content.flatMap((block) =>
    block.type === 'image' && block.source.type === 'base64'
      ? { mediaType: block.source.media_type, data: block.source.data }
      : [],
  );
  return images.length > 0 ? { text, images } : { text };
}

function hasText(text: string | undefined): boolean {
  return /\S/.test(text ?? '');
}
