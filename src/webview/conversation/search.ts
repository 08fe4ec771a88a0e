// Find works on the conversation's data, so it reaches what is folded or far from the screen.
import { plainOutput } from '../../common/text';
import type { Item } from '../../protocol/conversation';
import { plainBlocksOf } from '../markdown/parser';
import type { Row } from './rows';
import { shownInputOf, shownResultOf, summaryOf } from './tool-summary';

/** More than anyone steps through in one text; a letter would match a large output a million times. */
const MAX_MATCHES = 1_000;

export function indexesOf(text: string, query: string): number[] {
  const indexes = [];
  for (const { index } of query ? text.matchAll(new RegExp(query.replace(/[^\w\s]/g, escaped), 'gi')) : []) {
    if (indexes.push(index) === MAX_MATCHES) break;
  }
  return indexes;
}

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** The texts of a row, in the order in which it shows them. */
export function textsOf({ item, part, todos }: Row): string[] {
  if (item.kind === 'assistant') return plainTextsOf(item, part?.text ?? item.text);
  if (item.kind === 'shell') return [item.text, plainOutput(item.result?.output ?? '')];
  if (item.kind !== 'tool') return [item.text];
  if (todos) return todos.map(({ text }) => text);
  const input = shownInputOf(item.name, item.input);
  const { file, description } = summaryOf(item.name, item.input);
  return [
    file ?? description ?? '',
    input.is === 'diff' ? `${input.before}\n${input.after}` : input.text,
    shownResultOf(item.name, item.result),
  ];
}

const plainTexts = new WeakMap<Item, Map<string, string[]>>();

/** A reply is searched as it is shown, and parsed for that only once. */
function plainTextsOf(item: Item, markdown: string): string[] {
  const known = plainTexts.get(item) ?? new Map<string, string[]>();
  const texts = known.get(markdown) ?? plainBlocksOf(markdown);
  plainTexts.set(item, known.set(markdown, texts));
  return texts;
}

export function countIn(texts: string[], query: string): number {
  return texts.reduce((count, text) => count + indexesOf(text, query).length, 0);
}
