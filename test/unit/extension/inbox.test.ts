import { expect, test } from 'vitest';
import { summaryOf } from '../../../src/common/prompt-summary';
import { fitsRow, inboxOf, waitedFor } from '../../../src/extension/inbox/rows';
import { session } from './sessions';

const CWD = '/work/app';

test('prompts and failures are listed oldest first, whichever session they are in', () => {
  const asking = (...times) => session({ prompts: times.map((askedAt) => ({ askedAt })) });
  const failed = session({ failure: 'billing', lastTurn: { at: 3 } });
  const rows = inboxOf([asking(2, 5), asking(), failed, asking(1, 4)]);
  expect(rows.map(({ prompt, failure }) => failure ?? prompt.askedAt)).toEqual([1, 2, 'billing', 4, 5]);
});

test.for([
  ['Bash', { command: 'npm test', description: 'Run the tests' }, '$ npm test', true],
  ['Bash', { command: 'git push origin main --force' }, '$ git push origin main --force', false],
  ['Bash', { command: 'rm WWWWWWWWWWWWWW' }, '$ rm WWWWWWWWWWWWWW', false],
  ['Bash', { command: 'ls\nrm x' }, '$ ls rm x', false],
  ['Bash', { command: 'ls \u202ex' }, '$ ls <U+202E>x', false],
  ['Bash', { command: 'ls', dangerouslyDisableSandbox: true }, '$ ls', false],
  ['Read', { file_path: '/work/app/.env' }, 'Read .env', true],
  ['Read', { file_path: '/work/apple/.env.production' }, 'Read /work/apple/.env.production', false],
  ['Write', { file_path: '/work/app/a', content: '' }, 'Write a', false],
  ['constructor', {}, 'constructor {}', false],
  ['ExitPlanMode', { plan: 'Go' }, 'A plan to approve', false],
  ['AskUserQuestion', { questions: [{ question: 'Which\nrope?' }] }, 'Which rope?', false],
])('%s %j reads "%s"; Allow on the row: %s', ([tool, input, summary, fits]) => {
  expect([summaryOf({ tool, input }, CWD), fitsRow({ tool, input }, CWD)]).toEqual([summary, fits]);
});

test('a wait is rounded down to its largest unit', () => {
  const minutes = [-1, 0.9, 1, 59, 60, 47 * 60, 48 * 60];
  expect(minutes.map((count) => waitedFor(count * 60_000))).toEqual([
    'now',
    'now',
    '1 min',
    '59 min',
    '1 h',
    '47 h',
    '2 days',
  ]);
});
