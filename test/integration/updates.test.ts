import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { install } from '../../src/client/install';
import { SessionMirror } from '../../src/client/mirror';
import { listRuntimes, nodeRecordPath } from '../../src/system/state/runtime';
import { AnswerPrompt, CreateSession } from '../../src/protocol/sessions';
import { claimOf, homeOf, linkToKeeper, release } from '../support/behind';
import { isRunning, signal } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { bash, numberedWords, pauseAt, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const copies = (box) => listRuntimes(homeOf(box)).map(({ build }) => build.version);
const launch = (box, ...args) => execFileSync(homeOf(box).launcher, args, { env: box.env, encoding: 'utf8' }).trim();

test('an update interrupts nothing, with the old folder gone and an old window still open', async ({ box }) => {
  box.dist = release(box, '1.9.0');
  const [words, halfway] = [numberedWords(200), pauseAt(100)];
  box.model.script('work', [say(`${words} end`, halfway.before), bash('touch made.txt')]);
  const id = await box.start('work');
  const oldWindow = await box.connect();
  const mirror = new SessionMirror(oldWindow);
  mirror.start();
  const follower = box.spawn('show', id, '--follow');
  await until(() => follower.output.includes('w98 '));
  const { pid, keeperPid } = await box.session(id);

  rmSync(box.dist, { recursive: true });
  box.dist = release(box, '1.10.0');
  expect(await box.json('status')).toMatchObject({ version: '1.10.0', generation: 2 });
  halfway.release();
  const prompt = await until(() => mirror.sessions.get(id)?.prompts[0]);
  await oldWindow.call(AnswerPrompt, { id, promptId: prompt.id, answer: { behavior: 'allow' } });
  await until(() => follower.output.includes('Done.'));
  expect(follower.output.match(/w\d+/g).join(' ')).toBe(words);
  expect(await box.session(id)).toMatchObject({ pid, keeperPid, error: null });
  expect(launch(box, '--version')).toBe('1.10.0');

  // Only the old clients are left to start a supervisor.
  await box.killSupervisor();
  await until(() => claimOf(box).generation === 3);
  expect((await oldWindow.supervisor()).version).toBe('1.10.0');
});

test('an older client uses the newer supervisor, and each end names what the other lacks', async ({ box }) => {
  const id = await box.start('hello');
  const supervisor = await box.json('status');
  const { stdout } = await box.run(['status', '--json'], { dist: release(box, '0.0.1') });
  expect([JSON.parse(stdout), copies(box)]).toEqual([supervisor, [supervisor.version]]);

  const future = { method: 'future', deadlineMs: 60_000 };
  await expect((await box.connect()).call(future, {})).rejects.toThrow('cannot do this');
  const keeper = await linkToKeeper(box, id);
  await expect(keeper.call(future, {})).rejects.toThrow('Restart the session');
  keeper.close();
});

test('an old copy goes when the last keeper that runs from it has', async ({ box }) => {
  box.dist = release(box, '1.0.0');
  const id = await box.start('hello');
  await box.waitFor(id, 'idle');
  for (const version of ['2.0.0', '3.0.0']) {
    box.dist = release(box, version);
    await box.belay('status');
  }
  await box.configure({ keepDays: 20 });
  await until(() => !copies(box).includes('2.0.0'));
  expect(copies(box)).toEqual(['1.0.0', '3.0.0']);

  await box.restart(id);
  await box.configure({ keepDays: 30 });
  await until(() => copies(box).join() === '3.0.0');
});

test('with the recorded Node gone, sessions start, crashes are mended and the record is repaired', async ({ box }) => {
  const home = homeOf(box);
  const nodePath = join(box.root, 'node');
  copyFileSync(process.execPath, nodePath);
  install({ home, bundles: box.dist, nodePath });
  await box.belay('status');
  const first = await box.start('hello');
  const { pid, keeperPid } = await box.waitFor(first, 'idle');
  const window = await box.connect();
  expect(readFileSync(nodeRecordPath(home), 'utf8')).toBe(nodePath);

  // No client connects from here on, so the supervisor and the keeper have only the Node that they run in.
  rmSync(nodePath);
  const second = await window.call(CreateSession, { folder: box.project, kind: 'direct' });
  window.dispose();
  signal(claimOf(box).process.pid, 'SIGKILL');
  signal(pid, 'SIGKILL');
  await until(() => claimOf(box).generation === 2 && !isRunning(keeperPid));

  expect(launch(box, 'ls')).toContain(second.id);
  expect(readFileSync(nodeRecordPath(home), 'utf8')).toBe(process.execPath);
  expect(readFileSync(home.launcher, 'utf8')).not.toContain(nodePath);
  expect((await box.turn(second.id, 'hello')).error).toBeNull();
});
