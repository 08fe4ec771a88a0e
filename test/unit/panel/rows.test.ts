import { expect, test } from 'vitest';
import { itemsOf } from '../../../src/common/items';
import { excerptOf } from '../../../src/webview/conversation/excerpt';
import { Layout } from '../../../src/webview/conversation/rows';
import { countIn, indexesOf, textsOf } from '../../../src/webview/conversation/search';
import { previewOf, shownResultOf } from '../../../src/webview/conversation/tool-summary';
import { diffLines } from '../../../src/webview/ui/diff-lines';
import { piecesOf } from '../../../src/webview/ui/diff-pieces';

const reply = (id, more = {}) => ({ id, kind: 'assistant', text: id, ...more });
const call = (id, name, input = {}, more = {}) => ({ id, kind: 'tool', name, input, ...more });
const rowsOf = (...items) => new Layout().rowsOf(itemsOf(items));

test('the work of parallel subagents follows each call', () => {
  const rows = rowsOf(
    call('a', 'Agent'),
    call('b', 'Agent'),
    call('b1', 'Read', {}, { parent: 'b' }),
    call('a1', 'Agent', {}, { parent: 'a' }),
    reply('a11', { parent: 'a1' }),
    reply('stray', { parent: 'not loaded' }),
  );
  expect(rows.map(({ parents, key }) => [...parents, key].join('/'))).toEqual([
    'a',
    'a/a1',
    'a/a1/a11',
    'b',
    'b/b1',
    'stray',
  ]);
  expect(rows[0].steps).toBe(1);
});

test('a run of task calls is one checklist, and a later call shows the list as it is then', () => {
  const created = (id) =>
    call(`c${id}`, 'TaskCreate', { subject: `Task ${id}` }, { result: { text: `Task #${id} created` } });
  const rows = rowsOf(
    created(1),
    created(2),
    reply('text'),
    call('u1', 'TaskUpdate', { taskId: '1', status: 'completed' }),
    call('u2', 'TaskUpdate', { taskId: '2', status: 'deleted' }),
    call('unknown', 'TaskUpdate', { taskId: '9', status: 'completed' }),
    call('malformed', 'TodoWrite', { todos: 'none' }),
  );
  expect(rows.map(({ key, todos }) => todos?.map(({ text, status }) => `${text} ${status}`) ?? key)).toEqual([
    ['Task 1 pending', 'Task 2 pending'],
    'text',
    ['Task 1 completed'],
    'unknown',
    'malformed',
  ]);
});

test('long output folds, unfolds up to a bound, and goes to what Find is at', () => {
  const text = Array.from({ length: 100_000 }, (_, i) => `line ${i}`).join('\n');
  const lines = (...args) => excerptOf(text, ...args).text.split('\n');
  expect(excerptOf('short\n', false)).toEqual({ text: 'short', isPartial: false });
  expect(lines(false)).toEqual(text.split('\n', 12));
  expect(lines(true)).toEqual(text.split('\n', 1000));
  expect(lines(false, { query: 'LINE 9999', nth: 3 }).slice(0, 2)).toEqual(['…', 'line 99992']);
});

test('a query is plain text', () => {
  expect(indexesOf('a.b axb (É) 😀', '.')).toEqual([1]);
  expect(indexesOf('a.b axb (É) 😀', '(é) 😀')).toEqual([8]);
});

test('a diff numbers its lines, skips what is far from a change, and ignores line endings', () => {
  const lines = Array.from({ length: 20 }, (_, i) => `l${i + 1}`);
  const diff = diffLines(lines.join('\r\n'), ['new', ...lines.slice(0, -1)].join('\n'));
  expect(diff.filter(({ kind }) => kind !== 'same')).toEqual([
    { kind: 'added', text: 'new', number: 1 },
    { kind: 'gap', text: '⋯' },
    { kind: 'removed', text: 'l20', number: 20 },
  ]);
  expect(diff).toHaveLength(9);
});

test('a reply is searched as it is shown', () => {
  const [row] = rowsOf(reply('a', { text: 'Use the `retry` option and **never** twice\n\n```\n**raw**\n```' }));
  const count = (query) => countIn(textsOf(row), query);
  expect(['the retry option', 'never twice', '**never', '**raw'].map(count)).toEqual([1, 1, 0, 1]);
});

test("a command's output reads as on a terminal, and a file's as it is", () => {
  const text = '\x1b[2Kdl 10%\rdl 100%\r\n\x1b[31mred\x1b[0m \x1b]8;;http://a\x07link\x1b]8;;\x07\r';
  expect(shownResultOf('Bash', { text, isError: false })).toBe('dl 100%\nred link');
  expect(previewOf({ name: 'Bash', input: {}, result: { text, isError: true } })).toBe('dl 100%\nred link');
  expect(shownResultOf('Read', { text, isError: false })).toBe(text);
});

test('a diff marks what changed in a line, and skips only what did not', () => {
  const shown = (before, after, whole?) =>
    piecesOf(diffLines(before, after), Infinity, whole).map((pieces) =>
      pieces.map(({ is, text }) => (is === 'plain' ? text : `<${text}>`)).join(''),
    );
  expect(shown('let a = 1;\nx😀', 'let a = 22;\nx😁')).toEqual(['let a = <1>;', 'x<😀>', 'let a = <22>;', 'x<😁>']);
  expect(shown('  one', '  two')).toEqual(['  one', '  two']);
  const [long, end] = ['a'.repeat(1120), 'a'.repeat(60)];
  expect(shown(`${long}1`, `${long}2`)[1]).toBe(`${end}<1,000 unchanged characters>${end}<2>`);
  expect(shown(`${long}1`, `${long}2`, true)[1]).toBe(`${long}<2>`);
  expect(shown('[]', `[${long}]`)[1]).toBe(`[<${long}>]`);
  expect(shown('', long)).toEqual([long]);
  // A line is compared with its partner even when that is not shown yet.
  expect(piecesOf(diffLines('a = 1', 'a = 2'), 1)).toEqual([
    [
      { is: 'plain', text: 'a = ' },
      { is: 'changed', text: '1' },
    ],
  ]);
});

test.for([
  [
    'The user answered: "Which "one"?"="say "hi", then "bye". ok", "Two?"="b". Read the answers.',
    'say "hi", then "bye". ok · b',
  ],
  ['The user answered: "Two?"="a" notes: my "n". Read the answers.', 'a'],
  ['Your questions have been answered: "Two?"="a 5" nail". You can now continue.', 'a 5" nail'],
])('the preview of %j has each answer whole', ([text, preview]) => {
  const questions = [{ question: 'Which "one"?' }, { question: 'Two?' }];
  expect(previewOf(call('q', 'AskUserQuestion', { questions }, { result: { text } }))).toBe(preview);
});

test('a turn has its duration on its last reply, unless a call came after that', () => {
  const at = (startedAt, elapsedMs) => ({ turn: { startedAt, elapsedMs } });
  const rows = rowsOf(
    reply('first', at(1, 10)),
    reply('last', at(1, 20)),
    reply('cut off', at(2, 10)),
    call('call', 'Bash', {}, at(2, 20)),
  );
  expect(rows.map(({ turnMs }) => turnMs)).toEqual([undefined, 20, undefined, undefined]);
});

test('Find searches both a command and its description', () => {
  const [row] = rowsOf(call('call', 'Bash', { command: 'rm -r build', description: 'Tidy up' }));
  expect(['tidy', 'rm -r'].map((query) => countIn(textsOf(row), query))).toEqual([1, 1]);
});
