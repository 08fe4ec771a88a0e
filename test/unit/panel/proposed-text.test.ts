import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputFor, proposedText } from '../../../src/extension/proposals/proposed-text';

const edit = (old_string, new_string, more = {}) => ({ tool: 'Edit', input: { old_string, new_string, ...more } });
const write = (content) => ({ tool: 'Write', input: { content } });

test.each([
  ['replaces the one match', edit('b', 'x'), 'a\nb\n', 'a\nx\n'],
  ['keeps CRLF', edit('a\nb', '1\n2'), 'a\r\nb\r\nc\r\n', '1\r\n2\r\nc\r\n'],
  ['takes dollar signs literally', edit('b', '$&$1'), 'ab', 'a$&$1'],
  ['replaces every match when told to', edit('a', 'x', { replace_all: true }), 'aba', 'xbx'],
  ['deletes a line with its break', edit('b', ''), 'a\nb\nc\n', 'a\nc\n'],
  ["takes the file's curly quotes", edit('say "a"', `say "b" it's`), 'I say “a”.', "I say “b” it's."],
  ['creates a file', edit('', 'new\n'), null, 'new\n'],
  ['does not fit with two matches', edit('a', 'x'), 'aba', null],
  ['does not fit with none', edit('z', 'x'), 'aba', null],
  ['writes a new file as given', write('a\r\n'), null, 'a\r\n'],
  ["writes with the file's line endings", write('x\ny\n'), 'a\r\nb\r\n', 'x\r\ny\r\n'],
  ['converts line endings when that is all it does', write('a\nb\n'), 'a\r\nb\r\n', 'a\nb\n'],
])('a proposal %s', (_, call, before, after) => {
  expect(proposedText(call, before)).toBe(after);
});

test("the input made from the user's version gives that version", () => {
  const lines = fc.array(fc.constantFrom('a', 'b', '$&', ''), { minLength: 1 });
  const property = fc.property(lines, lines, fc.constantFrom('\n', '\r\n'), (from, to, ending) => {
    const [before, after] = [from, to].map((list) => list.map((line) => line + ending).join(''));
    for (const call of [edit('a', 'b'), write('')]) {
      expect(proposedText({ tool: call.tool, input: inputFor(call, before, after) }, before)).toBe(after);
    }
  });
  fc.assert(property, { seed: 1 });
});
