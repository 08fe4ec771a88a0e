import { expect, onTestFinished, test, vi } from 'vitest';
import { COOLDOWN_MS } from '../../../src/common/cooldown';
import { needsOf } from '../../../src/common/needs';
import { summaryOf } from '../../../src/common/prompt-summary';
import { fitsRow, waitedFor } from '../../../src/extension/inbox/rows';
import { AnswerPrompt } from '../../../src/protocol/sessions';
import { fakeSupervisor, settled } from '../client/fake-supervisor';
import { openWindow } from './fake-window';
import { session } from './sessions';

const CWD = '/work/app';

test('prompts and failures are listed oldest first, whichever session they are in', () => {
  const asking = (...times) => session({ prompts: times.map((askedAt) => ({ askedAt })) });
  const failed = session({ failure: 'billing', lastTurn: { at: 3 } });
  const rows = needsOf([asking(2, 5), asking(), failed, asking(1, 4)]);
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
  ['Elicitation', { server: 'deploy', description: 'Where?' }, 'deploy asks: Where?', false],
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

const asking = (id, askedAt) =>
  session({ id, status: 'needs_input', prompts: [{ id, askedAt, tool: 'Bash', input: { command: id } }] });

async function inboxWith(...sessions) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const supervisor = fakeSupervisor();
  supervisor.publish(...sessions);
  const window = await openWindow();
  return {
    window,
    publish: (...changed) => (supervisor.publish(...changed), settled()),
    allowTop: () => window.run('belay.allow', window.rows('belay.inbox')[0].node),
    answered: () => supervisor.paramsOf(AnswerPrompt).map(({ promptId }) => promptId),
  };
}

test.for([0, 500, 900])('a double click on Allow, %i ms apart, answers one prompt and shows no error', async (ms) => {
  const { window, publish, allowTop, answered } = await inboxWith(asking('a', 1), asking('b', 2));
  await allowTop();
  await publish(asking('b', 2));
  vi.advanceTimersByTime(ms);
  await allowTop();
  // While it redraws, the editor passes no row.
  await window.run('belay.allow');
  expect([answered(), window.errors]).toEqual([['a'], []]);

  vi.advanceTimersByTime(COOLDOWN_MS);
  await allowTop();
  expect(answered()).toEqual(['a', 'b']);
});

test('a row that takes the place of one that was answered elsewhere is disabled for a moment', async () => {
  const { window, publish, allowTop, answered } = await inboxWith(asking('a', 1));
  const traits = () => window.rows('belay.inbox').map(({ contextValue }) => contextValue);
  await publish(asking('a', 1), asking('b', 2));
  expect(traits()).toEqual(['prompt fits', 'prompt fits']);
  await publish();
  await publish(asking('c', 3));
  await allowTop();
  expect([traits(), answered()]).toEqual([['prompt fits cooling'], []]);
  vi.advanceTimersByTime(COOLDOWN_MS);
  expect(traits()).toEqual(['prompt fits']);
});

test('the inbox, its badge and the status bar count the same things', async () => {
  const twice = asking('a', 1);
  twice.prompts.push(...asking('b', 2).prompts);
  const { window } = await inboxWith(
    twice,
    session({ id: 'config', kind: 'terminal', status: 'needs_input' }),
    session({ id: 'held', status: 'crashed', live: false, heldBack: true }),
    session({ id: 'failed', failure: 'billing', lastTurn: { at: 3, text: '' } }),
  );
  expect(window.rows('belay.inbox').map(({ label }) => label)).toEqual([
    '$ a',
    '$ b',
    'Billing problem',
    'Waits in its terminal',
    'Waits for Resume',
  ]);
  expect(window.views.get('belay.inbox').badge.value).toBe(5);
  expect(window.statusBar.text).toBe('$(bell-dot) 4 need you  $(flame) 1 failed');
});

test('Stop All counts each session that it would change', async () => {
  const ended = (id, more) => session({ id, live: false, ...more });
  const { window } = await inboxWith(
    ended('held', { status: 'crashed', heldBack: true }),
    ended('asleep', { status: 'asleep', wakesOnMessage: true }),
    ended('stopped', { status: 'exited' }),
  );
  await window.run('belay.stopAll');
  expect(window.notifications).toEqual(['Stop 2 sessions?']);
});
