// Cuts a long reply into parts that render alone, so that a stream costs the same at its end as at its start.
import { parser } from './parser';

/** Parses and lays out within a frame. */
export const PART_LENGTH = 12_000;

export interface Part {
  /** Markdown that stands alone: a code block or a table that was cut is opened again. */
  text: string;
  /** Where the next part begins in the whole text, and what it must be prefixed with. */
  end: number;
  reopen: string;
}

/** `known` are the parts of a text that this one continues. All but the last of them stay, as the same objects. */
export function partsOf(text: string, known: Part[] = []): Part[] {
  const parts = known.slice(0, -1);
  for (;;) {
    const { end: start = 0, reopen: prefix = '' } = parts.at(-1) ?? {};
    if (text.length - start <= PART_LENGTH) {
      return [...parts, { text: prefix + text.slice(start), end: text.length, reopen: '' }];
    }
    const source = prefix + text.slice(start, start + PART_LENGTH);
    const { length, reopen } = cutOf(source);
    parts.push({ text: source.slice(0, length), end: start + length - prefix.length, reopen });
  }
}

/** Before the last block or list item if there are several; else inside the only one, after a line or a word. */
function cutOf(source: string): { length: number; reopen: string } {
  const lines = source.split(/(?<=\n)/);
  const tokens = parser.parse(source, {});
  const last = tokens.findLast(({ map, level, type }) => map && level === (type === 'list_item_open' ? 1 : 0));
  const blockStart = lines.slice(0, last?.map?.[0] ?? 0).join('').length;
  if (blockStart > 0 && blockStart < source.length) return { length: blockStart, reopen: '' };

  const heading = lines.slice(0, { fence: 1, table_open: 2 }[last?.type ?? ''] ?? 0).join('');
  const half = source.length / 2;
  const breakAt = [source.lastIndexOf('\n'), source.lastIndexOf(' ')].find((index) => index > half);
  const length = breakAt === undefined ? source.replace(/[\ud800-\udbff]$/, '').length : breakAt + 1;
  return { length, reopen: heading.length < half / 2 ? heading : '' };
}
