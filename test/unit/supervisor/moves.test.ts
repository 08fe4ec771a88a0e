import { expect, vi } from 'vitest';
import { CancelMove, MoveSession } from '../../../src/protocol/moves';
import { test } from './support/machine';

const move = (machine, id, to) => machine.call(MoveSession, { id, to, trust: true });
const moved = (machine, id) => machine.waitFor(id, ({ movingTo }) => movingTo === null);

test('a move waits for the turn, also under the next supervisor, and keeps conversation and mode', async ({
  machine,
}) => {
  const id = await machine.working();
  const direct = machine.claude(id);
  await move(machine, id, 'terminal');
  await machine.boot();
  expect(await machine.settled(id)).toMatchObject({ kind: 'direct', status: 'working', movingTo: 'terminal' });

  direct.finish();
  const terminal = await machine.run(id, 2);
  expect(direct.agent.alive).toBe(false);
  expect(['--resume', '--permission-mode'].map((flag) => terminal.option(flag))).toEqual([
    direct.conversationId,
    'default',
  ]);
  terminal.hook('SessionStart');
  expect(await moved(machine, id)).toMatchObject({ kind: 'terminal', status: 'idle', moveError: null });
});

test('a terminal that reports nothing has arrived after 5 s', async ({ machine }) => {
  const id = await machine.used();
  await move(machine, id, 'terminal');
  await machine.waitFor(id, 'running');
  machine.clock.advance(4_999);
  expect(await machine.settled(id)).toMatchObject({ movingTo: 'terminal' });
  machine.clock.advance(1);
  expect(await moved(machine, id)).toMatchObject({ kind: 'terminal', moveError: null });
});

test('when the target fails, the session returns, and that is no crash', async ({ machine }) => {
  const id = await machine.create();
  await move(machine, id, 'terminal');
  (await machine.run(id, 2)).endAgent({ code: 1, signal: null });
  const back = await machine.waitFor(id, ({ status, moveError }) => moveError && status === 'idle');
  expect(back).toMatchObject({ kind: 'direct', attention: null, moveError: expect.stringContaining('back where') });
});

test('a session whose agent cannot be ended never leaves', async ({ machine }) => {
  const id = await machine.used();
  machine.claude(id).unkillable = true;
  await move(machine, id, 'terminal');
  const moveError = expect.stringMatching(/^Belay could not end/);
  expect(await moved(machine, id)).toMatchObject({ kind: 'direct', status: 'idle', moveError });
});

test.for([
  ['Cancel', (machine, id) => machine.call(CancelMove, { id })],
  ['a move to the kind that it has', (machine, id) => move(machine, id, 'direct')],
])('%s cancels a move that is waiting', async ([, cancel], { machine }) => {
  const id = await machine.working();
  await move(machine, id, 'terminal');
  await cancel(machine, id);
  machine.claude(id).finish();
  await machine.waitFor(id, 'idle');
  expect(await machine.settled(id)).toMatchObject({ kind: 'direct', movingTo: null });
});

test('a move that Forget overtakes is dropped, and is no failure', async ({ machine, onTestFinished }) => {
  const log = vi.spyOn(console, 'error');
  onTestFinished(() => log.mockRestore());
  const session = machine.registry.find(await machine.used());
  await session.exclusively(async (transaction) => {
    await session.update(() => ({ move: { from: 'direct', to: 'terminal' } }));
    await transaction.forget();
  });
  expect([await machine.sessions(), machine.keepers.length, log.mock.calls]).toEqual([[], 1, []]);
});
