// An extension cannot measure a row, so it estimates how wide its text is.

/** Rounded up from DejaVu Sans, a wide font, at 13 px. */
const WIDTHS: [RegExp, number][] = [
  [/[ '.,:;/\\|ijlI]/, 4.5],
  [/[frt()[\]!-]/, 5.5],
  [/[mwMW@%]/, 13],
  [/[A-Z#&+<=>^~]/, 11],
  [/[ -~]/, 8.3],
];
/** That of a Chinese character. */
const USUAL_MAX_WIDTH = 13;

/** At most this many pixels in the editor's fonts, if characters outside ASCII have at most `otherWidth`. */
export function widthOf(text: string, otherWidth: number): number {
  const widths = Array.from(text, (character) => WIDTHS.find(([kind]) => kind.test(character))?.[1] ?? otherWidth);
  return widths.reduce((sum, width) => sum + width, 0);
}

export function cutToWidth(text: string, pixels: number): string {
  if (widthOf(text, USUAL_MAX_WIDTH) <= pixels) return text;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (widthOf(`${kept}${segment}…`, USUAL_MAX_WIDTH) > pixels) break;
    kept += segment;
  }
  return `${kept.trimEnd()}…`;
}
