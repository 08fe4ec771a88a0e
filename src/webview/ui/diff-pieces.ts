// What changed within a diff's lines, and what of a very long one can be left out.
import { plural } from '../../common/text';
import type { DiffLine } from './diff-lines';

export interface Piece {
  is: 'plain' | 'changed' | 'skipped';
  text: string;
}

/** Unchanged text up to this length is shown whole, and longer text as this much of its ends. */
const WHOLE_LENGTH = 300;
const END_LENGTH = 60;

/** The pieces of the first `count` lines. Nothing added or removed is ever skipped; with `whole`, nothing at all is. */
export function piecesOf(lines: DiffLine[], count: number, whole = false): Piece[][] {
  const unchanged = (text: string): Piece[] => (whole ? [{ is: 'plain', text }] : shortened(text));
  const partners = partnersIn(lines);
  return lines.slice(0, count).map((line) => {
    const { kind, text } = line;
    if (kind === 'same') return unchanged(text);
    const [head, tail] = commonEnds(text, partners.get(line)?.text ?? '');
    if ((head + tail).trim() === '') return [{ is: 'plain', text }];
    const changed: Piece = { is: 'changed', text: text.slice(head.length, text.length - tail.length) };
    return [...unchanged(head), changed, ...unchanged(tail)].filter((piece) => piece.text !== '');
  });
}

/** Pairs removed lines with the added ones that follow, where there are as many of each. */
function partnersIn(lines: DiffLine[]): Map<DiffLine, DiffLine | undefined> {
  const signs = lines.map(({ kind }) => kind.charAt(0)).join('');
  const partners = new Map<DiffLine, DiffLine | undefined>();
  for (const { index, 1: removed = '', 2: added = '' } of signs.matchAll(/(r+)(a*)/g)) {
    const block = removed.length === added.length ? lines.slice(index, index + added.length * 2) : [];
    block.forEach((line, at) => partners.set(line, block[(at + added.length) % block.length]));
  }
  return partners;
}

function commonEnds(text: string, other: string): [head: string, tail: string] {
  const most = Math.min(text.length, other.length);
  let [head, tail] = [0, 0];
  while (head < most && text[head] === other[head]) head++;
  while (head + tail < most && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return [startOf(text, head), endOf(text, tail)];
}

function shortened(text: string): Piece[] {
  if (text.length <= WHOLE_LENGTH) return [{ is: 'plain', text }];
  const [start, end] = [startOf(text, END_LENGTH), endOf(text, END_LENGTH)];
  return [
    { is: 'plain', text: start },
    { is: 'skipped', text: plural(text.length - start.length - end.length, 'unchanged character') },
    { is: 'plain', text: end },
  ];
}

// Neither cuts a character in half.
const startOf = (text: string, length: number): string => text.slice(0, length).replace(/[\ud800-\udbff]$/, '');
const endOf = (text: string, length: number): string =>
  text.slice(text.length - length).replace(/^[\udc00-\udfff]/, '');
