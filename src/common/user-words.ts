// Tells the user's own words from what `claude`, an editor or Belay wrote under the user's role.
import { continuationIn } from './continuation';
import { nameFrom } from './text';

/** Context for the model that is put before or after the user's words, or in a block of its own. */
const WRAPPERS = [
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'system-reminder',
  'local-command-caveat',
  'task-notification',
  'user-prompt-submit-hook',
];
const OUTPUTS = ['bash-stdout', 'bash-stderr', 'local-command-stdout', 'local-command-stderr'];
const COMMAND_PARTS = ['command-name', 'command-message', 'command-args'];
const INTERRUPTED = /^\[Request interrupted by user[^\]\n]*\]$/;

export interface UserText {
  /** What the user typed, with a command as they typed it. Empty when none of the text is theirs. */
  words: string;
  /** What a command of theirs printed. */
  output?: string;
  /** What Belay sent. */
  continuation?: string;
  interrupted?: boolean;
}

/** `blocks` are the texts of one message. A tag in the middle of a sentence, or one that never closes, is the user's. */
export function readUserText(blocks: string[]): UserText {
  const text = blocks.map(withoutWrappers).filter(Boolean).join('\n');
  if (INTERRUPTED.test(text)) return { words: '', interrupted: true };
  const continuation = continuationIn(text);
  if (continuation) return { words: text.slice(continuation.length).trimStart(), continuation };

  const { elements, rest } = takeLeading(text, ['bash-input', ...COMMAND_PARTS, ...OUTPUTS]);
  const shell = elements.get('bash-input');
  const command = [elements.get('command-name'), elements.get('command-args')].filter(Boolean).join(' ');
  const printed = OUTPUTS.map((tag) => {
    const output = elements.get(tag)?.trimEnd() ?? '';
    return tag.startsWith('bash') ? unescapeXml(output) : output;
  });
  return {
    words: [shell !== undefined && `!${shell}`, command, rest].filter(Boolean).join('\n'),
    output: printed.filter(Boolean).join('\n'),
  };
}

/** A session's name from the texts of its first message; null when the user's words in it give none. */
export function nameFromMessage(blocks: string[]): string | null {
  return nameFrom(readUserText(blocks).words);
}

function withoutWrappers(block: string): string {
  let text = takeLeading(block, WRAPPERS).rest;
  for (;;) {
    const trimmed = text.trimEnd();
    const tag = WRAPPERS.find((name) => trimmed.endsWith(`</${name}>`));
    const start = tag ? trimmed.lastIndexOf(`<${tag}>`) : -1;
    if (start === -1 || trimmed[start - 1] === ' ') return text;
    text = trimmed.slice(0, start).trimEnd();
  }
}

/** The contents of the elements that the text starts with, by tag, and what follows them. */
function takeLeading(text: string, tags: string[]): { elements: Map<string, string>; rest: string } {
  const elements = new Map<string, string>();
  for (let rest = text; ;) {
    const trimmed = rest.trimStart();
    const tag = tags.find((name) => trimmed.startsWith(`<${name}>`));
    const end = tag ? trimmed.indexOf(`</${tag}>`) : -1;
    if (!tag || end === -1) return { elements, rest };
    elements.set(tag, trimmed.slice(`<${tag}>`.length, end));
    rest = trimmed.slice(end + `</${tag}>`.length).trimStart();
  }
}

export function unescapeXml(text: string): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}
