// The text that an Edit or a Write would leave in a file, and the tool input that writes the user's version instead.
import type { Prompt, ToolInput } from '../../protocol/session';

type Call = Pick<Prompt, 'tool' | 'input'>;

/** The file of a prompt that can be shown as a diff. */
export function proposedFileOf({ tool, input }: Call): string | undefined {
  return (tool === 'Edit' || tool === 'Write') && typeof input.file_path === 'string' ? input.file_path : undefined;
}

/** The file after the call, with the line endings that it has now. Null when the edit does not fit the file. */
export function proposedText({ tool, input }: Call, before: string | null): string | null {
  if (tool === 'Write') return textAfterWrite(String(input.content), before);
  const text = withLf(before ?? '');
  const [from, to] = withQuotesOf(text, withLf(String(input.old_string)), withLf(String(input.new_string)));
  if (from === '') return text.trim() === '' ? to : null;
  // When `claude` deletes text that a line break follows, it deletes that too.
  const whole = to === '' && !from.endsWith('\n') && text.includes(`${from}\n`) ? `${from}\n` : from;
  const pieces = text.split(whole);
  if (pieces.length === 1 || (pieces.length > 2 && input.replace_all !== true)) return null;
  return withEndingsOf(before ?? '', pieces.join(to));
}

/** The input with which the call turns `before` into `after`. */
export function inputFor({ tool, input }: Call, before: string | null, after: string): ToolInput {
  if (tool === 'Write') return { ...input, content: after };
  // Edit matches and replaces with line feeds alone, and then restores the file's own endings.
  return { ...input, old_string: withLf(before ?? ''), new_string: withLf(after), replace_all: false };
}

/** Where only its quotes keep an edit from matching, `claude` takes the file's, and curls those of the new text too. */
function withQuotesOf(text: string, from: string, to: string): [from: string, to: string] {
  const straight = (quoted: string): string => quoted.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
  const index = text.includes(from) ? -1 : straight(text).indexOf(straight(from));
  if (index === -1) return [from, to];
  const found = text.slice(index, index + from.length);
  const curled = to.replace(/['"]/g, (quote, at: number) => {
    const [opening, closing] = quote === '"' ? ['“', '”'] : ['‘', '’'];
    if (!found.includes(opening) && !found.includes(closing)) return quote;
    return at === 0 || /[\s([{—–]/.test(to.charAt(at - 1)) ? opening : closing;
  });
  return [found, curled];
}

/** Write would replace a file's line endings with the model's. They stay, unless changing them is all that it does. */
function textAfterWrite(content: string, before: string | null): string {
  if (!before?.includes('\n') || withLf(content) === withLf(before)) return content;
  return withEndingsOf(before, withLf(content));
}

export function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function withEndingsOf(sample: string, text: string): string {
  const count = (ending: string): number => sample.split(ending).length - 1;
  return count('\r\n') * 2 > count('\n') ? text.replaceAll('\n', '\r\n') : text;
}
