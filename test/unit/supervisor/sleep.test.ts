// Which idle sessions are put to sleep, and which unused ones end with their panel.
import { describe, expect } from 'vitest';
import { WatchConversation } from '../../../src/protocol/conversation';
import { MoveSession } from '../../../src/protocol/moves';
import { EndIfUnused, ForgetSession } from '../../../src/protocol/sessions';
import { sleepTime } from '../../../src/supervisor/policies/sleep';
import { NO_WORK } from './support/fake-keeper';
import { test } from './support/machine';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

test.for([
  ['an idle session', {}, 1_000 + HOUR],
  ['one that was watched since', { watchedAt: 5_000 }, 5_000 + HOUR],
  ['one that is watched, under a tiny setting', { watchedAt: 5_000, sleepAfterMinutes: 0.001 }, 20_000],
  ['sleep turned off', { sleepAfterMinutes: 0 }, undefined],
  ['a kind that cannot sleep', { can: {} }, undefined],
  ['a move under way', { record: { move: {} } }, undefined],
  ['a wait for the API', { record: { lastTurn: { conversationId: 'c', failure: { state: 'new' } } } }, undefined],
  ['a turn', { activity: { status: 'working' } }, undefined],
  ['a prompt', { activity: { status: 'needs_input' } }, undefined],
  ['a background task', { activity: { backgroundTasks: ['Server'] } }, undefined],
  ['a grant for this session', { activity: { sessionGrants: true } }, undefined],
])('the time to sleep with %s', ([, { watchedAt = 0, sleepAfterMinutes = 60, activity, ...facts }, expected]) => {
  const record = { conversationIds: ['c'], ...facts.record };
  const idle = { can: { sleep: true }, activity: { status: 'idle', lastFrameAt: 1_000, ...activity } };
  expect(sleepTime({ ...idle, ...facts, record }, watchedAt, { sleepAfterMinutes })).toBe(expected);
});

test('a session falls asleep after an hour, and a message wakes it', async ({ machine }) => {
  const id = await machine.used();
  machine.clock.advance(HOUR - 1);
  expect(await machine.settled(id)).toMatchObject({ status: 'idle' });
  machine.clock.advance(1);
  expect(await machine.waitFor(id, 'asleep')).toMatchObject({ wakesOnMessage: true, pid: null });
  await machine.send(id, 'wake up');
  expect(machine.claude(id).heard).toEqual(['wake up']);
  expect(machine.claude(id).option('--resume')).toBe(machine.runs(id)[0].conversationId);
});

test('a shorter setting counts at once, except for a session in sight', async ({ machine }) => {
  const [watched, other] = [await machine.used(), await machine.used()];
  machine.clock.advance(10 * MINUTE);
  await machine.call(WatchConversation, { id: watched });
  await machine.configure({ sleepAfterMinutes: 5 });
  await machine.waitFor(other, 'asleep');
  expect(await machine.settled(watched)).toMatchObject({ status: 'idle' });
});

test.for([
  ['a scheduled job', { workInFlight: { ...NO_WORK, session_crons: 1 } }],
  ['a claude that does not say what it is doing', { workInFlight: undefined }],
  ['a process that a tool left running', { hasStrays: true }],
])('%s keeps a session awake, and it is asked once an hour', async ([, state], { machine }) => {
  const id = await machine.used();
  const claude = Object.assign(machine.claude(id), state);
  const timesAsked = [];
  for (const ms of [HOUR, HOUR - 1, 1]) {
    machine.clock.advance(ms);
    expect(await machine.settled(id)).toMatchObject({ status: 'idle' });
    timesAsked.push(claude.requests.filter(({ subtype }) => subtype === 'initialize').length - 1);
  }
  expect(timesAsked).toEqual([1, 1, 2]);
});

describe('when its panel closes', () => {
  const close = async (machine, id) => {
    await machine.call(EndIfUnused, { id });
    return (await machine.session(id))?.status;
  };

  test('an unused session is forgotten, a named one sleeps, and a used one goes on', async ({ machine }) => {
    expect(await close(machine, await machine.create())).toBeUndefined();
    expect(await close(machine, await machine.create({ name: 'Mine' }))).toBe('asleep');
    expect(await close(machine, await machine.working('/review'))).toBe('working');
  });

  test('a session that was used in a terminal goes on, though its message gave it no name', async ({ machine }) => {
    const id = await machine.create({ kind: 'terminal' });
    machine.claude(id).record({ type: 'user', message: { content: '/review' } });
    machine.claude(id).hook('Stop');
    await machine.call(MoveSession, { id, to: 'direct' });
    await machine.waitFor(id, ({ kind, movingTo }) => kind === 'direct' && !movingTo);
    expect(await close(machine, id)).toBe('idle');
  });

  test('a session on an older conversation sleeps, though it has no name', async ({ machine }) => {
    const first = await machine.working('/review');
    const resume = machine.claude(first).conversationId;
    await machine.call(ForgetSession, { id: first });
    machine.clock.advance(MINUTE);
    expect(await close(machine, await machine.create({ resume }))).toBe('asleep');
  });
});
