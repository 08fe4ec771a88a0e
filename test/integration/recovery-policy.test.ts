// When Belay resumes by itself, with whose environment, and when it waits for the user.
import { spawn } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { listSegments } from '../../src/system/state/run-files';
import { STREAM_ARGS } from '../../src/supervisor/claude/arguments';
import { isRunning, signal } from '../../dev/cleanup.mjs';
import { boot, continuations, reboot, resumed, startStreaming, toldModel, skipStartUpWait } from '../support/crashes';
import { test } from '../support/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { bash, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const heldBack = (box, id) => box.waitFor(id, (session) => session.heldBack);

test('after a start-up, sessions wait 5 s and then come back one by one', async ({ box }) => {
  const sessions = [];
  for (const text of ['one', 'two', 'three']) sessions.push(await startStreaming(box, text));
  await reboot(box);
  const booted = Date.now();
  for (const before of sessions) await resumed(box, before);

  const launches = sessions
    .map(({ id }) => box.journal(id).filter(({ at }) => at > booted))
    .map((frames) => ({ began: frames[0].at, ready: frames.find(({ kind }) => kind === 'out').at }))
    .sort((a, b) => a.began - b.began);
  // Only lower bounds, which no slow machine can break. A start that takes seconds is not waited for.
  expect(launches[0].began).toBeGreaterThanOrEqual(booted + 5_000);
  for (const [index, { began }] of launches.slice(1).entries()) {
    expect(began).toBeGreaterThanOrEqual(Math.min(launches[index].ready, launches[index].began + 2_000));
  }
});

test('with no supervisor and no client, a keeper has its session resumed, in its own environment', async ({
  box,
  clock,
}) => {
  box.env.FLAVOUR = 'original';
  const before = await startStreaming(box, 'a story', '--', '--allowedTools=Bash');
  box.model.script('where you left off.', bash('printenv FLAVOUR > flavour.txt'));
  await box.killSupervisor();
  signal(before.pid, 'SIGKILL');
  await skipStartUpWait(box, clock);
  expect(await until(() => box.read('flavour.txt'))).toBe('original\n');
});

test('after a reboot, only a client of the same account lends its environment', async ({ box, clock }) => {
  const before = await startStreaming(box, 'a story', '--', '--allowedTools=Bash');
  box.model.script('where you left off.', bash('printenv FLAVOUR > flavour.txt'));
  await reboot(box);
  const own = box.env;
  box.env = { ...own, ANTHROPIC_AUTH_TOKEN: 'another account', FLAVOUR: 'foreign' };
  expect(await heldBack(box, before.id)).toMatchObject({ restartAt: null, error: expect.stringContaining('account') });
  await box.connect();
  await box.run(['status'], { env: { ...own, FLAVOUR: 'borrowed' } });
  await skipStartUpWait(box, clock);
  expect(await until(() => box.read('flavour.txt'))).toBe('borrowed\n');
});

test('a turn cut off 71 hours ago is continued; one of 73 hours ago waits for Resume', async ({ box, clock }) => {
  const [recent, old] = [await startStreaming(box, 'recent story'), await startStreaming(box, 'old story')];
  await reboot(box);
  for (const [{ id }, hours] of [
    [recent, 71],
    [old, 73],
  ]) {
    const [folder] = box.runFolders(id);
    const [{ path }] = listSegments(folder);
    const earlier = (_, seq, at) => `${seq}\t${at - hours * 3_600_000}`;
    writeFileSync(path, readFileSync(path, 'utf8').replace(/^(\d+)\t(\d+)/gm, earlier));
    rmSync(join(folder, 'checkpoint.json'), { force: true });
  }
  await boot(box, clock);
  await resumed(box, recent);
  expect(await box.session(old.id)).toMatchObject({ heldBack: true, error: expect.stringContaining('72 hours') });
  await box.resume(old.id);
  await resumed(box, old);
  expect(continuations(toldModel(box, 'old story'))).toBe(1);
});

test('after three deaths in a row a session waits for Resume', async ({ box }) => {
  const { id } = await startStreaming(box, 'a story');
  box.model.script('where you left off.', () => new Promise(() => {}));
  for (let death = 1; death <= 3; death++) {
    await until(() => box.model.requests.length === death);
    signal((await box.session(id)).pid, 'SIGKILL');
  }
  const held = await heldBack(box, id);
  expect(held).toMatchObject({ status: 'crashed', restartAt: null, error: expect.stringContaining('3 times') });
  box.model.script('where you left off.', say('The end.'));
  await box.resume(id);
  await resumed(box, held);
  expect((await box.said(id)).at(-1)).toBe('assistant: The end.');
});

test('with automatic resume off, the work waits: Resume continues it, and Stop calls it off', async ({ box }) => {
  await box.configure({ autoResume: false });
  const [kept, dropped] = [await startStreaming(box, 'good story'), await startStreaming(box, 'bad story')];
  for (const { id, pid } of [kept, dropped]) {
    await box.send(id, 'a moral');
    signal(pid, 'SIGKILL');
    expect(await heldBack(box, id)).toMatchObject({ restartAt: null, error: expect.stringContaining('is off') });
    expect((await box.json('show', id)).at(-1)).toMatchObject({ text: 'a moral', queued: true });
  }
  await box.resume(kept.id);
  await resumed(box, kept);
  expect(toldModel(box, 'good story')).toMatch(/was cut off.*a moral$/s);

  await box.stop(dropped.id);
  expect((await box.said(dropped.id)).at(-1)).toMatch(/^notice: .*1 queued message:\na moral$/);
  await box.resume(dropped.id);
  await box.turn(dropped.id, 'another');
  expect(toldModel(box, 'bad story')).toBe('bad story\nanother');
});

test('a conversation that is open in another claude is refused, with its pid, until that one ends', async ({
  box,
  clock,
}) => {
  const before = await startStreaming(box, 'a story');
  await reboot(box);
  const resume = [...STREAM_ARGS, '--resume', before.conversationId];
  const options = { cwd: box.project, env: box.env };
  const opened = (pid) =>
    until(() => box.read(join(box.home, `.claude/sessions/${pid}.json`)).includes(before.conversationId));

  // `claude agents` also lists a claude that was killed, until its parent reaps it. This parent never does.
  spawn(
    'sh',
    ['-c', 'sleep 600 | "$@" & echo $! > killed.pid; exec sleep 600', 'sh', PINNED_CLAUDE, ...resume],
    options,
  );
  const killed = await box.pidIn('killed.pid');
  await opened(killed);
  signal(killed, 'SIGKILL');
  await until(() => !isRunning(killed));

  const foreign = spawn(PINNED_CLAUDE, resume, options);
  await opened(foreign.pid);
  const refusal = expect.stringContaining(`another claude (pid ${foreign.pid})`);

  await boot(box, clock);
  expect(await heldBack(box, before.id)).toMatchObject({ status: 'error', error: refusal });
  expect(await box.run(['resume', before.id])).toMatchObject({ code: 1, stderr: refusal });
  expect(await box.run(['new', '--resume', before.conversationId])).toMatchObject({ code: 1, stderr: refusal });
  expect(isRunning(foreign.pid)).toBe(true);

  foreign.kill('SIGKILL');
  await until(() => !isRunning(foreign.pid));
  await box.resume(before.id);
  await resumed(box, before);
  expect(continuations(toldModel(box, 'a story'))).toBe(1);
});
