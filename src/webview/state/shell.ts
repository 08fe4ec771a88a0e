import type { Draft } from '../../protocol/panel';

/** The command in a draft that starts with `!`. One with an image, or a space first, is a message. */
export function shellCommandIn({ text, images }: Draft): string | undefined {
  return text.startsWith('!') && images.length === 0 ? text.slice(1).trim() : undefined;
}
