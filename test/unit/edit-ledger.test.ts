import { expect, test } from 'vitest';
import { Ledger } from '../../src/extension/editor/ledger';
import { newErrors } from '../../src/extension/editor/problems';

/** Each line that starts with `!` has an error, whose message is the line's first word. */
function reading(file, text, { how = 'published', known = true } = {}) {
  const problems = text
    .split('\n')
    .flatMap((line, at) =>
      line.startsWith('!')
        ? { line: at + 1, column: 1, severity: 'error', message: line.split(' ')[0], origin: '' }
        : [],
    );
  return { file, how, text, problems: known ? problems : undefined };
}
const unknown = (file, text) => reading(file, text, { known: false });
const broken = (file, text) => ({ ...reading(file, '!broken'), text });
const told = (ledger) =>
  ledger
    .takeFindings()
    .map(({ file, problem, edits, inDoubt }) => `${file}:${problem.line} since ${edits}${inDoubt ? ', in doubt' : ''}`);

test.each([
  ['an error that has moved is old', '!a\nx', 'y\ny\n!a\nx', []],
  ['an error on a line that was changed is old', '!a one', '!a two', []],
  ['of two equal errors, the added one is new', 'x\n!a old', '!a new\nx\n!a old', [1]],
  ['another message on the same line is new', '!a', '!b', [1]],
])('%s', (_, before, after, lines) => {
  expect(newErrors(reading('f', before), reading('f', after)).map(({ line }) => line)).toEqual(lines);
});

test('when the earlier errors are unknown, only those on changed lines are new', () => {
  expect(newErrors(unknown('f', '!a\nx'), reading('f', '!a\n!b'))).toMatchObject([{ message: '!b' }]);
});

function afterEditOfA(...readings) {
  const ledger = new Ledger();
  ledger.begin([reading('a.py', 'a'), reading('b.py', 'b'), reading('c.py', 'c')]);
  ledger.noteEdits([{ file: 'a.py', before: 'a', after: '!a' }]);
  ledger.compare(readings);
  return ledger;
}

test('an error that comes late is told once, and put down to the edit before it', () => {
  const ledger = afterEditOfA(unknown('a.py', '!a'));
  expect([told(ledger), ledger.isOpen]).toEqual([[], true]);
  ledger.begin([reading('a.py', '!a'), reading('b.py', 'b')]);
  ledger.noteEdits([{ file: 'b.py', before: 'b', after: 'b\n!b' }]);
  ledger.compare([reading('a.py', '!a'), reading('b.py', 'b\n!b')]);
  expect(told(ledger)).toEqual(['a.py:1 since a.py', 'b.py:2 since b.py']);
  ledger.compare([reading('a.py', '!a'), reading('b.py', 'b\n!b')]);
  expect(told(ledger)).toEqual([]);
});

test('when a server answers only after two edits, both are named', () => {
  const ledger = afterEditOfA(unknown('a.py', '!a'), reading('c.py', 'c'));
  ledger.begin([unknown('a.py', '!a'), reading('b.py', 'b'), reading('c.py', 'c')]);
  ledger.noteEdits([{ file: 'b.py', before: 'b', after: 'b2' }]);
  ledger.compare([reading('a.py', '!a'), reading('b.py', 'b2'), broken('c.py', 'c')]);
  expect(told(ledger)).toEqual(['a.py:1 since a.py,b.py', 'c.py:1 since a.py,b.py']);
});

test('an error that was mended before it could be told is dropped', () => {
  const ledger = afterEditOfA(reading('a.py', '!a'));
  ledger.noteEdits([{ file: 'a.py', before: '!a', after: 'a' }]);
  ledger.compare([reading('a.py', 'a')]);
  expect(told(ledger)).toEqual([]);
});

test("errors in a file that someone else has changed are theirs, and cast doubt on the others'", () => {
  const ledger = afterEditOfA(reading('a.py', '!a'), reading('b.py', '!typed'));
  expect(told(ledger)).toEqual(['a.py:1 since a.py, in doubt']);
});

test('once closed, it keeps what it has found and blames nothing more', () => {
  const ledger = afterEditOfA(reading('a.py', '!a'));
  ledger.close();
  ledger.compare([reading('a.py', 'moved\n!a'), broken('c.py', 'c')]);
  expect([told(ledger), ledger.isOpen]).toEqual([['a.py:2 since a.py'], false]);
});

test("a new file's errors are all new", () => {
  const ledger = new Ledger();
  ledger.noteEdits([{ file: 'n.ts', before: undefined, after: '!n' }]);
  ledger.compare([reading('n.ts', '!n', { how: 'asked' })]);
  expect(told(ledger)).toEqual(['n.ts:1 since n.ts']);
});
