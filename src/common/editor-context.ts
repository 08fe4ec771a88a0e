// The block of text that tells Claude of the editor's file and selection. Its tags and first words are those of Claude
// Code's own clients, so each can read what the other sent.
import type { EditorContext, SentContext } from '../protocol/editor-context';

const CAVEAT = 'It may have nothing to do with the message.';
const OPENED = /^<ide_opened_file>The user opened the file (.+?) in the IDE\./;
const SELECTED = /^<ide_selection>The user selected the lines (\d+) to (\d+)(?: of cell (\d+))? from (.+):\n/;

/** A slash command or a `!command` must stand alone in its message. */
export function takesContext(text: string): boolean {
  return !/^\s*[/!]/.test(text);
}

export function contextBlock({ path, worktreePath, selection }: EditorContext): string {
  const ownCopy = worktreePath && `That is the main checkout. Work on your own copy, ${oneLinePath(worktreePath)}.`;
  const cut = selection?.truncated && 'The selection is too long to attach whole, so this is only its start.';
  const notes = [cut, ownCopy, CAVEAT].filter(Boolean).join(' ');
  if (!selection) return wrap('ide_opened_file', `The user opened the file ${oneLinePath(path)} in the IDE. ${notes}`);
  const { lines, cell, text } = selection;
  const part = `the lines ${lines[0]} to ${lines[1]}${cell ? ` of cell ${cell}` : ''}`;
  return wrap('ide_selection', `The user selected ${part} from ${oneLinePath(path)}:\n${text}\n\n${notes}`);
}

/** `blocks` are the texts of one message. Undefined when nothing of the editor went with it. */
export function sentContextOf(blocks: string[]): SentContext | undefined {
  for (const block of blocks) {
    const [, first, last, cell, path = OPENED.exec(block)?.[1]] = SELECTED.exec(block) ?? [];
    if (!path) continue;
    return first ? { path, lines: [Number(first), Number(last)], ...(cell && { cell: Number(cell) }) } : { path };
  }
  return undefined;
}

export function isContextBlock(text: string): boolean {
  const tag = OPENED.test(text) ? 'ide_opened_file' : SELECTED.test(text) && 'ide_selection';
  return !!tag && text.indexOf(`</${tag}>`) === text.length - `</${tag}>`.length;
}

/** As in `cart.ts:3-5`. */
export function contextLabel({ path, lines, cell }: SentContext): string {
  const name = `${path.split(/[\\/]/).at(-1) ?? path}${cell ? `, cell ${cell}` : ''}`;
  return lines ? `${name}:${[...new Set(lines)].join('-')}` : name;
}

/** A tag inside must not end the block or start another, or the rest would pass for the user's or Claude Code's words. */
function wrap(tag: string, body: string): string {
  return `<${tag}>${body.replace(/<(?=\/?(?:ide_|system-reminder))/gi, '<\\')}</${tag}>`;
}

function oneLinePath(path: string): string {
  return path.replace(/[\n\r\u2028\u2029]/g, ' ');
}
