import type { Found } from '../state/view';
import { indexesOf } from './search';

const FOLDED = { lines: 12, length: 1_500 };
/** As much as lays out without a stall. An editor shows the rest. */
const UNFOLDED = { lines: 1_000, length: 50_000 };

/** What is shown of a text: its start, or the part with Find's current match. */
export function excerptOf(whole: string, unfolded: boolean, found?: Found): { text: string; isPartial: boolean } {
  const all = whole.trimEnd();
  const match = found && indexesOf(all, found.query)[found.nth];
  const limit = unfolded || match !== undefined ? UNFOLDED : FOLDED;
  const from = (start: number): string => {
    const slice = all.slice(start, start + limit.length);
    // Cut between words: the mask would not recognise half a secret, and a character could be split.
    const words = start + slice.length < all.length ? slice.replace(/\s\S{1,200}$/, '') : slice;
    return words.split('\n', limit.lines).join('\n');
  };
  const head = from(0);
  if (match === undefined || match < head.length) return { text: head, isPartial: head.length < all.length };
  const lineStart = all.lastIndexOf('\n', match) + 1;
  return { text: `…\n${from(Math.max(lineStart, match - FOLDED.length))}`, isPartial: true };
}
