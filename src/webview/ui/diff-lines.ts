import { structuredPatch } from 'diff';

export interface DiffLine {
  kind: 'added' | 'removed' | 'same' | 'gap';
  text: string;
  /** In the new text, or for a removed line in the old. */
  number?: number;
}

/** Two texts with little in common take quadratic time to compare, and are then shown as one replacing the other. */
const MAX_EDITS = 600;

export function diffLines(before: string, after: string): DiffLine[] {
  const [from, to] = [linesOf(before), linesOf(after)];
  const join = (lines: string[]): string => lines.map((line) => `${line}\n`).join('');
  const patch = structuredPatch('', '', join(from), join(to), '', '', { context: 3, maxEditLength: MAX_EDITS });
  const replaced = (): string[] => [...from.map((line) => `-${line}`), ...to.map((line) => `+${line}`)];
  const hunks = patch?.hunks ?? [{ oldStart: 1, newStart: 1, lines: replaced() }];
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    const numbered = lines.map((line): DiffLine => {
      const text = line.slice(1);
      if (line.startsWith('-')) return { kind: 'removed', text, number: oldStart++ };
      if (line.startsWith(' ')) oldStart++;
      return { kind: line.startsWith('+') ? 'added' : 'same', text, number: newStart++ };
    });
    return index === 0 ? numbered : [{ kind: 'gap', text: '⋯' }, ...numbered];
  });
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}
