import fc from 'fast-check';
import { expect, test } from 'vitest';
import { WholeSequences, withoutQueries } from '../../src/keeper/pty/escapes';

const QUERIES = [
  '\x1b[c',
  '\x1b[>0c',
  '\x1b[6n',
  '\x1b[?2026$p',
  '\x1b[>q',
  '\x1b[?u',
  '\x1b]11;?\x07',
  '\x1bP+q544e\x1b\\',
];
const OUTPUT = [
  'é',
  'c',
  '\r\n',
  '\x1b[1;32m',
  '\x1b[?1049h',
  '\x1b7',
  '\x1b(B',
  '\x1b]8;;https://a.test\x1b\\',
  '\x1b]0;title\x07',
];

test('however the output is cut, viewers get all of it but the queries', () => {
  const pieces = fc.array(fc.constantFrom(...QUERIES, ...OUTPUT), { maxLength: 12 });
  fc.assert(
    fc.property(pieces, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (parts, sizes) => {
      const [text, sequences] = [parts.join(''), new WholeSequences()];
      let shown = '';
      for (let at = 0; at < text.length;)
        shown += withoutQueries(sequences.push(text.slice(at, (at += sizes.next().value))));
      expect(shown).toBe(parts.filter((part) => OUTPUT.includes(part)).join(''));
    }),
    { seed: 20_260_105, numRuns: 500 },
  );
});

test('a sequence that never ends is let through in the end', () => {
  const sequences = new WholeSequences();
  const endless = `\x1b]0;${'x'.repeat(2 ** 20)}`;
  expect(sequences.push(endless.slice(0, 10))).toBe('');
  expect(sequences.push(endless.slice(10))).toBe(endless);
});
