// How a Direct Session's turn ended, and what becomes of one that failed.
import { expect } from 'vitest';
import { MarkSeen } from '../../../src/protocol/attention';
import { DismissFailure, InterruptSession, RetryTurn, StopSession } from '../../../src/protocol/sessions';
import { test } from './support/machine';

const DAY = 86_400_000;
const failed = ({ failure }) => failure;

test.for([
  ['a refused request', (claude) => claude.fail('unknown', 400, 'API Error: 400 No.'), 'refused', 'API Error: 400 No.'],
  ['no credit', (claude) => claude.fail('billing_error', 400, 'Too low'), 'billing', 'Too low'],
  ['an expired sign-in', (claude) => claude.fail('authentication_failed', 401, 'Log in'), 'signed_out', 'Log in'],
  ['a limit of turns', (claude) => claude.endTurn({ subtype: 'error_max_turns', errors: ['Two'] }), 'max_turns', 'Two'],
  ['a budget', (claude) => claude.endTurn({ subtype: 'error_max_budget_usd', errors: ['$1'] }), 'max_budget', '$1'],
  [
    'an end for a reason that Belay does not know',
    (claude) => claude.endTurn({ subtype: 'success', terminal_reason: 'out_of_rope' }),
    'other',
    'Claude Code ended the turn early (out of rope).',
  ],
])('%s fails the turn, and is not retried by itself', async ([, end, failure, text], { machine }) => {
  const id = await machine.working();
  end(machine.claude(id));
  expect(await machine.waitFor(id, ({ attention }) => attention)).toMatchObject({
    status: 'idle',
    failure,
    waiting: null,
    lastTurn: { outcome: 'failed', at: machine.clock.now(), text },
    attention: { about: 'crashed' },
  });
  machine.clock.advance(DAY);
  expect(await machine.waitFor(id, 'asleep')).toMatchObject({ failure });
  expect(machine.runs(id).map(({ heard }) => heard)).toEqual([['go']]);
});

test('the last turn outlives its process and the supervisor, with its duration and cost', async ({ machine }) => {
  const id = await machine.working();
  const startedAt = machine.clock.now();
  machine.clock.advance(60_000);
  machine.claude(id).endTurn({ subtype: 'success', result: `${'long '.repeat(400)}end`, total_cost_usd: 0.5 });
  await machine.waitFor(id, 'idle');
  await machine.call(StopSession, { id });
  await machine.boot();
  expect(await machine.session(id)).toMatchObject({
    lastTurn: { outcome: 'done', at: startedAt + 60_000, text: expect.stringMatching(/^….{990,999}$/) },
    turn: { startedAt, costUsd: 0.5 },
  });
});

test('a turn that ends while there is no supervisor is found by the next one', async ({ machine }) => {
  const id = await machine.working();
  machine.killSupervisor();
  machine.claude(id).fail('billing_error', 400);
  await machine.boot();
  expect(await machine.waitFor(id, failed)).toMatchObject({ failure: 'billing' });
});

test.for([InterruptSession, StopSession])(
  '$method leaves a turn interrupted, with no news',
  async (request, { machine }) => {
    const id = await machine.working();
    await machine.call(request, { id });
    await machine.waitFor(id, ({ lastTurn }) => lastTurn);
    expect(await machine.settled(id)).toMatchObject({ lastTurn: { outcome: 'interrupted' }, attention: null });
  },
);

test('an interrupted turn takes the tick of the one before it away', async ({ machine }) => {
  const id = await machine.used();
  await machine.send(id, 'more');
  await machine.call(InterruptSession, { id });
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ attention: null });
});

test('a failure stands when it has been seen, and after a slash command, until it is dismissed', async ({
  machine,
}) => {
  const id = await machine.working();
  machine.claude(id).fail('unknown', 400);
  const { attention } = await machine.waitFor(id, (session) => session.attention);
  await machine.call(MarkSeen, { id, at: attention.at });
  await machine.send(id, '/cost');
  machine.claude(id).endTurn({ subtype: 'success', num_turns: 0 });
  await machine.boot();
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ failure: 'refused', attention: null });
  await machine.call(DismissFailure, { id });
  expect(await machine.session(id)).toMatchObject({ failure: null, lastTurn: { outcome: 'failed' } });
});

test('Retry continues the turn once, however often it is pressed', async ({ machine }) => {
  const id = await machine.working();
  machine.claude(id).fail('billing_error', 400);
  await machine.waitFor(id, failed);
  await Promise.all([machine.call(RetryTurn, { id }), machine.call(RetryTurn, { id })]);
  expect(await machine.session(id)).toMatchObject({ status: 'working', failure: null });
  machine.claude(id).finish('Paid.');
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'done', text: 'Paid.' } });
  expect(machine.claude(id).heard).toEqual(['go', expect.stringContaining('Continue from where you left off')]);
  await expect(machine.call(RetryTurn, { id })).rejects.toThrow('did not fail');
});

test('Retry wakes a session that has fallen asleep', async ({ machine }) => {
  const id = await machine.working();
  machine.claude(id).fail('authentication_failed', 401);
  await machine.waitFor(id, failed);
  machine.clock.advance(DAY);
  await machine.waitFor(id, 'asleep');
  await machine.call(RetryTurn, { id });
  expect(machine.claude(id).heard).toEqual([expect.stringContaining('ended by an error')]);
});

test('a turn that a crash cut off is no failure while Belay resumes it, and is one once it gives up', async ({
  machine,
}) => {
  const id = await machine.used();
  await machine.send(id, 'more');
  machine.claude(id).endAgent();
  expect(await machine.waitFor(id, 'crashed')).toMatchObject({ failure: null, lastTurn: { outcome: 'done' } });
  machine.clock.advance(5_000);
  for (const count of [2, 3]) (await machine.run(id, count)).endAgent();
  expect(await machine.waitFor(id, failed)).toMatchObject({ failure: 'cut_off', lastTurn: { outcome: 'failed' } });
  await machine.call(RetryTurn, { id });
  expect(machine.claude(id).heard).toEqual([expect.stringContaining('was cut off')]);
});

test("a subscriber's limits are those last reported, and outlast the process", async ({ machine }) => {
  const id = await machine.working();
  const unifiedWindows = {
    five_hour: { utilization: 0.4, resetsAt: 10 },
    seven_day: { utilization: 0.1, resetsAt: 20 },
  };
  machine.claude(id).print({ type: 'rate_limit_event', rate_limit_info: { status: 'allowed', unifiedWindows } });
  await machine.waitFor(id, ({ planLimits }) => planLimits.length > 0);
  await machine.call(StopSession, { id });
  expect((await machine.session(id)).planLimits).toEqual([
    { name: 'five_hour', used: 0.4, resetsAt: 10_000 },
    { name: 'seven_day', used: 0.1, resetsAt: 20_000 },
  ]);
});
