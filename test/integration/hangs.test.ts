// These wait out real timeouts, so they all wait together.
import { setTimeout as pause } from 'node:timers/promises';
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

test.concurrent(
  'a hung keeper marks its own session only, and recovers; Stop needs no answer',
  async ({ box, expect }) => {
    const [hung, doomed, other] = [await withPromptOpen(box), await withPromptOpen(box), await box.belay('new')];
    const { mirror } = await mirrorOf(box);
    for (const { keeperPid } of [hung, doomed]) signal(keeperPid, 'SIGSTOP');
    await until(() => [hung, doomed].every(({ id }) => mirror.sessions.get(id)?.status === 'error'));
    const silence = `keeper (pid ${hung.keeperPid}) is not answering`;
    expect(await box.session(hung.id)).toMatchObject({ live: true, error: expect.stringContaining(silence) });
    expect((await box.run(['send', hung.id, 'hello?'])).stderr).toContain(silence);
    expect((await box.turn(other, 'hello')).error).toBeNull();

    await box.belay('stop', doomed.id);
    expect([doomed.pid, doomed.keeperPid].filter(isRunning)).toEqual([]);
    signal(hung.keeperPid, 'SIGCONT');
    expect(await box.waitFor(hung.id, 'needs_input')).toEqual(hung);
  },
);

test.concurrent(
  'a paused supervisor keeps its place, and so does one that slept with its clients',
  async ({ box, expect }) => {
    const before = await withPromptOpen(box);
    const supervisor = await box.json('status');
    const follower = box.spawn('show', before.id, '--follow');
    await until(() => follower.output.includes('touch made.txt'));

    // The command waits for the paused supervisor, and then the lid closes on both.
    signal(supervisor.pid, 'SIGSTOP');
    const status = box.json('status');
    await pause(6_000);
    const others = processesOf(box.root).filter(({ pid }) => pid !== supervisor.pid);
    for (const { pid } of others) signal(pid, 'SIGSTOP');
    await pause(SUPERVISOR_SILENCE_MS);
    for (const { pid } of others) signal(pid, 'SIGCONT');
    await pause(1_000);
    signal(supervisor.pid, 'SIGCONT');

    expect(await status).toEqual(supervisor);
    expect(await box.session(before.id)).toEqual(before);
    await box.belay('allow', before.id);
    await until(() => follower.output.includes('Done.'));
  },
);

test.concurrent(
  'a command ends a supervisor that is silent for 20 s, and the next starts another',
  async ({ box, expect }) => {
    const before = await withPromptOpen(box);
    const { pid, generation } = await box.json('status');
    signal(pid, 'SIGSTOP');
    const { code, stderr } = await box.run(['ls']);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`(pid ${pid}) was silent for 20 s`)]);
    expect(await box.session(before.id)).toEqual(before);
    expect([isRunning(pid), claimOf(box).generation]).toEqual([false, generation + 1]);
  },
);

test.concurrent(
  'a window ends a hung supervisor, says so, and joins the one that comes next',
  async ({ box, expect }) => {
    const { id } = await withPromptOpen(box);
    const { mirror, states } = await mirrorOf(box);
    const { pid } = claimOf(box).process;
    signal(pid, 'SIGSTOP');
    await until(() => mirror.state.is === 'failed');
    expect(mirror.state.error).toContain('was silent for 20 s');
    expect(mirror.sessions.get(id)?.status).toBe('needs_input');

    await box.belay('allow', id);
    await until(() => mirror.sessions.get(id)?.status === 'idle');
    expect(states).toEqual(['connected', 'reconnecting', 'failed', 'connecting', 'connected']);
    expect(isRunning(pid)).toBe(false);
  },
);

test.concurrent(
  'an idle keeper obeys the newest supervisor only, and starts one when its claude dies',
  async ({ box, expect }) => {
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
  },
);
