// When Belay starts a session again by itself, and with whose environment.
import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { ResumeSession, StopSession } from '../../../src/protocol/sessions';
import { test } from './support/machine';

const CONTINUATION = expect.stringContaining('was cut off');

async function crash(machine, id) {
  machine.claude(id).endAgent();
  return machine.waitFor(id, 'crashed');
}

test('a turn that was cut off is continued at once, with its queue', async ({ machine }) => {
  const id = await machine.working();
  await machine.send(id, 'queued');
  machine.clock.advance(5_000);
  machine.claude(id).endAgent();
  expect((await machine.run(id, 2)).heard).toEqual([CONTINUATION, 'queued']);
});

test('after a start-up, sessions wait 5 s, and each then waits up to 5 s for the one before', async ({ machine }) => {
  const ids = [await machine.working(), await machine.working(), await machine.working()];
  machine.slowStarts = true;
  await machine.reboot();
  const statuses = async () => (await machine.sessions()).map(({ status }) => status);
  for (const id of ids) expect((await machine.waitFor(id, 'crashed')).restartAt).toBe(machine.clock.now() + 5_000);
  machine.clock.advance(4_999);
  expect(await statuses()).toEqual(['crashed', 'crashed', 'crashed']);

  machine.clock.advance(1);
  const first = await machine.run(ids[0], 2);
  expect(await statuses()).toEqual(['starting', 'crashed', 'crashed']);
  first.getReady();
  await machine.run(ids[1], 2);
  machine.clock.advance(4_999);
  expect(await statuses()).toEqual(['working', 'starting', 'crashed']);
  machine.clock.advance(1);
  await machine.run(ids[2], 2);
});

test('Stop cancels a restart that is waiting', async ({ machine }) => {
  const id = await machine.working();
  expect((await crash(machine, id)).restartAt).not.toBeNull();
  await machine.call(StopSession, { id });
  machine.clock.advance(60_000);
  expect(await machine.session(id)).toMatchObject({ status: 'exited', restartAt: null });
});

test('a clock that is set back does not put a restart off', async ({ machine }) => {
  const id = await machine.working();
  await crash(machine, id);
  machine.clock.time -= 3_600_000;
  machine.clock.advance(5_000);
  await machine.run(id, 2);
});

test('after three deaths in a row a session waits for Resume', async ({ machine }) => {
  const id = await machine.working();
  machine.clock.advance(5_000);
  for (const count of [1, 2, 3]) (await machine.run(id, count)).endAgent();
  const held = await machine.waitFor(id, ({ heldBack }) => heldBack);
  expect(held).toMatchObject({ restartAt: null, error: expect.stringContaining('3 times') });
  await machine.call(ResumeSession, { id });
  expect(machine.claude(id).heard).toEqual([CONTINUATION]);
});

test('a restart that is refused says why, and is not tried again', async ({ machine }) => {
  const id = await machine.working();
  await crash(machine, id);
  writeFileSync(machine.home.uninstalled, '');
  machine.clock.advance(5_000);
  const error = expect.stringContaining('uninstalled');
  expect(await machine.waitFor(id, 'error')).toMatchObject({ error, heldBack: true, restartAt: null });
});

test('a bridge that keeps dying waits twice as long each time', async ({ machine }) => {
  const id = await machine.create({ kind: 'server', trust: true });
  machine.clock.advance(5_000);
  const waits = [];
  for (const count of [2, 3, 4]) {
    waits.push((await crash(machine, id)).restartAt - machine.clock.now());
    machine.clock.advance(waits.at(-1));
    await machine.run(id, count);
  }
  expect(waits).toEqual([1_000, 2_000, 4_000]);
});

test('with no environment left, only a client of the same account lends one', async ({ machine }) => {
  const id = await machine.working();
  await machine.reboot({ environment: { ...machine.env, ANTHROPIC_AUTH_TOKEN: 'another account' } });
  machine.clock.advance(60_000);
  const waiting = await machine.waitFor(id, 'crashed');
  expect(waiting).toMatchObject({ heldBack: true, restartAt: null, error: expect.stringContaining('account') });

  await machine.connect({ environment: { ...machine.env, FLAVOUR: 'borrowed' } });
  expect((await machine.run(id, 2)).spec.environment.FLAVOUR).toBe('borrowed');
});

test("the environment that a keeper hands back comes before a client's", async ({ machine }) => {
  await machine.boot({ environment: { ...machine.env, FLAVOUR: 'own' } });
  const id = await machine.working();
  await machine.boot({ environment: { ...machine.env, FLAVOUR: 'borrowed' } });
  await machine.waitFor(id, 'working');
  machine.clock.advance(5_000);
  machine.claude(id).endAgent();
  expect((await machine.run(id, 2)).spec.environment.FLAVOUR).toBe('own');
});
