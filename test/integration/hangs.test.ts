import { expect, vi } from 'vitest';
import { SessionMirror } from '../../src/client/mirror';
import { Attach } from '../../src/protocol/keeper';
import { SUPERVISOR_SILENCE_MS } from '../../src/protocol/limits';
import { claimOf, linkToKeeper } from '../support/behind';
import { isRunning, processesOf, signal } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { bash } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

/** A window's mirror, with the states that it has been through since it connected. */
async function mirrorOf(box) {
  const mirror = new SessionMirror(await box.connect());
  mirror.start();
  await until(() => mirror.state.is === 'connected');
  const states = ['connected'];
  mirror.onChange(() => states.at(-1) !== mirror.state.is && states.push(mirror.state.is));
  return { mirror, states };
}

async function withPromptOpen(box) {
  box.model.script('ask', bash('touch made.txt'));
  return box.waitFor(await box.start('ask'), 'needs_input');
}

test('a hung keeper marks its own session only, and recovers; Stop needs no answer', async ({ box, clock }) => {
  const [hung, doomed, other] = [await withPromptOpen(box), await withPromptOpen(box), await box.create()];
  clock.freeze(hung.keeperPid, doomed.keeperPid);
  for (const { id } of [hung, doomed]) await clock.runUntil(async () => (await box.session(id)).status === 'error');
  const silence = `keeper (pid ${hung.keeperPid}) is not answering`;
  expect(await box.session(hung.id)).toMatchObject({ live: true, error: expect.stringContaining(silence) });
  expect((await box.run(['send', hung.id, 'hello?'])).stderr).toContain(silence);
  expect((await box.turn(other, 'hello')).error).toBeNull();

  await box.belay('stop', doomed.id);
  expect([doomed.pid, doomed.keeperPid].filter(isRunning)).toEqual([]);
  clock.thaw(hung.keeperPid);
  expect(await box.waitFor(hung.id, 'needs_input')).toEqual(hung);
});

test('a paused supervisor keeps its place, and so does one that slept with its clients', async ({ box, clock }) => {
  const before = await withPromptOpen(box);
  const supervisor = await box.json('status');
  const follower = box.spawn('show', before.id, '--follow');
  await until(() => follower.output.includes('touch made.txt'));

  // The command waits for the paused supervisor, and then the lid closes on both.
  clock.freeze(supervisor.pid);
  const running = clock.pids();
  const status = box.json('status');
  await until(() => clock.pids().some((pid) => !running.includes(pid)));
  await clock.run(6_000);
  const others = processesOf(box.root).flatMap(({ pid }) => (pid === supervisor.pid ? [] : pid));
  clock.freeze(...others);
  await clock.run(SUPERVISOR_SILENCE_MS);
  clock.thaw(...others);
  await clock.run(1_000);
  clock.thaw(supervisor.pid);

  expect(await status).toEqual(supervisor);
  expect(await box.session(before.id)).toEqual(before);
  await box.belay('allow', before.id);
  await until(() => follower.output.includes('Done.'));
});

test('a command ends a supervisor that is silent for 20 s, and the next starts another', async ({ box, clock }) => {
  const before = await withPromptOpen(box);
  const { pid, generation } = await box.json('status');
  clock.freeze(pid);
  const { code, stderr } = await clock.runDuring(box.run(['ls']));
  expect([code, stderr]).toEqual([1, expect.stringContaining(`(pid ${pid}) was silent for 20 s`)]);
  expect(await box.session(before.id)).toEqual(before);
  expect([isRunning(pid), claimOf(box).generation]).toEqual([false, generation + 1]);
});

test('a window ends a hung supervisor, says so, and joins the one that comes next', async ({ box, onTestFinished }) => {
  const { id } = await withPromptOpen(box);
  // The window runs in this process, so its deadlines are on Vitest's clock.
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { mirror, states } = await mirrorOf(box);
  const { pid } = claimOf(box).process;
  signal(pid, 'SIGSTOP');
  await until(() => (vi.advanceTimersByTime(1_000), mirror.state.is === 'failed'));
  expect(mirror.state.error).toContain('was silent for 20 s');
  expect(mirror.sessions.get(id)?.status).toBe('needs_input');

  await box.belay('allow', id);
  await until(() => mirror.sessions.get(id)?.status === 'idle');
  expect(states).toEqual(['connected', 'reconnecting', 'failed', 'connecting', 'connected']);
  expect(isRunning(pid)).toBe(false);
});

test('an idle keeper obeys the newest supervisor only, and starts one when its claude dies', async ({ box }) => {
  const id = await box.start('hello');
  const { pid, keeperPid } = await box.waitFor(id, 'idle');
  const { generation } = await box.killSupervisor();
  await box.waitFor(id, 'idle');
  const stale = await linkToKeeper(box, id);
  await expect(stale.call(Attach, { generation })).rejects.toThrow('A newer supervisor');
  stale.close();

  await box.killSupervisor();
  signal(pid, 'SIGKILL');
  await until(() => claimOf(box).generation === generation + 2 && !isRunning(keeperPid));
  expect((await box.session(id)).error).toContain('SIGKILL');
});
