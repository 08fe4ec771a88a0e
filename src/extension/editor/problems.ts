// Problems as language servers report them, and which of them an edit has brought.
import { diffArrays } from 'diff';
import { oneLine, plural } from '../../common/text';

export const MAX_LISTED = 50;
const MAX_MESSAGE_LENGTH = 500;
/** Past this many changed lines, a file counts as rewritten. */
const MAX_DIFF_LINES = 2_000;

export interface Problem {
  /** Both start at 1. */
  line: number;
  column: number;
  severity: 'error' | 'warning';
  message: string;
  /** Who reports it, and under which code, as in `ts 2322`. */
  origin: string;
}

/** A file's text, and what was reported about that text. `problems` is undefined while that is unknown. */
export interface Reading {
  text: string;
  problems: Problem[] | undefined;
}

/** If the earlier problems are unknown, only an error on a changed line counts as new. */
export function newErrors(before: Reading, after: Reading): Problem[] {
  const errors = (after.problems ?? []).filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return [];
  const formerLine = formerLines(before.text, after.text);
  if (!before.problems) return errors.filter(({ line }) => !formerLine.has(line));

  const unmatched = new Set(before.problems);
  const takeMatch = (error: Problem, line?: number): boolean => {
    const match = [...unmatched].find((old) => isSame(old, error) && (line === undefined || old.line === line));
    return match !== undefined && unmatched.delete(match);
  };
  // Those whose line has only moved go first, so that of several equal errors the right one is left.
  return errors
    .filter((error) => !takeMatch(error, formerLine.get(error.line) ?? 0))
    .filter((error) => !takeMatch(error));
}

export function isSame(a: Problem, b: Problem): boolean {
  return a.message === b.message && a.origin === b.origin && a.severity === b.severity;
}

/** For each line that has not changed, the number that it had before. */
function formerLines(before: string, after: string): Map<number, number> {
  const lines = new Map<number, number>();
  let [old, now] = [1, 1];
  const parts = diffArrays(before.split('\n'), after.split('\n'), { maxEditLength: MAX_DIFF_LINES }) ?? [];
  for (const { added, removed, count } of parts) {
    if (!added && !removed) for (let at = 0; at < count; at++) lines.set(now + at, old + at);
    if (!added) old += count;
    if (!removed) now += count;
  }
  return lines;
}

export function describeProblem(path: string, { line, column, severity, message, origin }: Problem): string {
  return `${path}:${line}:${column} ${severity}: ${oneLine(message, MAX_MESSAGE_LENGTH)}${origin && ` (${origin})`}`;
}

/** One to a line, and no more than is of use to Claude. */
export function listed(lines: string[], noun: string): string {
  const more = lines.length - MAX_LISTED;
  return [...lines.slice(0, MAX_LISTED), ...(more > 0 ? [`… and ${plural(more, `more ${noun}`)}`] : [])].join('\n');
}
