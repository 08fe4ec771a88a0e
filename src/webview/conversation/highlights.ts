import { useLayoutEffect, useRef } from 'preact/hooks';
import { useStore } from '../state/store';
import { currentMatch, type Found } from '../state/view';
import { indexesOf } from './search';
import type { Viewport } from './viewport';

/** Scrolls to Find's current match, and marks the matches in its row without touching the row's elements. */
export function useHighlights(viewport: Viewport): void {
  const match = useStore(currentMatch);
  const revealed = useRef<Found>(null);
  useLayoutEffect(() => {
    if (match) viewport.reveal(match.key);
    else CSS.highlights.clear();
  }, [match]);
  useLayoutEffect(() => {
    if (!match) return;
    // The row renders its excerpt after this component has rendered.
    const frame = requestAnimationFrame(() => {
      const row = viewport.elementOf(match.key);
      if (!row) return;
      const ranges = rangesIn(row, match.query);
      const isExcerpt = ranges.length <= match.nth;
      const current = ranges[isExcerpt ? 0 : match.nth];
      CSS.highlights.set('match', new Highlight(...ranges));
      CSS.highlights.set('current-match', new Highlight(...(current ? [current] : [])));
      if (revealed.current !== match) viewport.centre(current ?? row);
      revealed.current = match;
    });
    return () => cancelAnimationFrame(frame);
  });
}

/** A match can span elements, as in highlighted code. */
function rangesIn(row: HTMLElement, query: string): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    // A summary repeats the start of what is under it.
    if (node.parentElement?.closest('button')) continue;
    nodes.push({ node, start: text.length });
    text += node.textContent ?? '';
  }
  return indexesOf(text, query).map((index) => {
    const range = new Range();
    const end = index + query.length;
    const first = nodes.findLast(({ start }) => start <= index);
    const last = nodes.findLast(({ start }) => start < end);
    if (first) range.setStart(first.node, index - first.start);
    if (last) range.setEnd(last.node, end - last.start);
    return range;
  });
}
