import { expect, test } from 'vitest';
import { commandCompletions, fileCompletion, triggerAt } from '../../../src/webview/composer/trigger';
import { describeSuggestion } from '../../../src/webview/prompts/suggestions';

test.each([
  ['/cl', '/cl'],
  ['see @src/a', '@src/a'],
  ['one\n@', '@'],
  ['me@example.com', undefined],
  ['in /tmp', undefined],
  ['@done ', undefined],
])('%j asks to complete %j', (text, word) => {
  const trigger = triggerAt(`${text} rest`, text.length);
  expect(trigger && trigger.sign + trigger.query).toBe(word);
});

test('commands that start with the query come first, and a path with a space is quoted', () => {
  const commands = ['recap', 'clear', 'init', '__secret'].map((name) => ({ name, description: '', argumentHint: '' }));
  expect(commandCompletions(commands, 'C').map(({ text }) => text)).toEqual(['/clear ', '/recap ']);
  expect(['a/b.ts', 'a b.ts', 'src/'].map((path) => fileCompletion(path).text)).toEqual([
    '@a/b.ts ',
    '@"a b.ts" ',
    '@src/',
  ]);
});

test('a suggestion says what it changes and where, also one of a kind that is new', () => {
  const rules = [{ toolName: 'Bash', ruleContent: 'npm test *' }];
  expect(describeSuggestion({ type: 'addRules', behavior: 'allow', rules, destination: 'localSettings' })).toEqual({
    what: 'Always allow Bash(npm test *)',
    where: expect.stringContaining('.claude/settings.local.json'),
  });
  expect(describeSuggestion({ type: 'future', destination: 'elsewhere' })).toEqual({
    what: '{"type":"future","destination":"elsewhere"}',
    where: 'Saved in elsewhere',
  });
});
