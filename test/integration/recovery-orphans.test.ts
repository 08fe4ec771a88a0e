import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { generationPath, highestGeneration } from '../../src/system/state/generations';
import { Home } from '../../src/system/state/home';
import { agentPath, claimPath } from '../../src/system/state/run-files';
import { isRunning, signal } from '../../dev/cleanup.mjs';
import { prependTo, reboot, resumed, startStreaming } from '../support/crashes';
import { test } from '../support/fixtures';
import { until } from '../../dev/until.mjs';

const VERBS = ['resume', 'forget', 'stop', 'kill'];

async function startOneForEachVerb(box) {
  const sessions = [];
  for (const verb of VERBS) sessions.push({ ...(await startStreaming(box, `a story to ${verb}`)), verb });
  return sessions;
}

test('a claude that has lost its keeper is ended, also when nothing is to be resumed', async ({ box }) => {
  await box.configure({ autoResume: false });
  const { id, pid, keeperPid } = await startStreaming(box, 'a story');
  signal(keeperPid, 'SIGKILL');
  await until(() => !isRunning(pid));
  await box.waitFor(id, 'crashed');
});

test('one that cannot be ended is an orphan: every command refuses, until it can end it first', async ({
  box,
  clock,
}) => {
  // Tests cannot make a process that outlasts SIGKILL, so the system is made to refuse the supervisor's signals.
  const immune = join(box.root, 'immune.json');
  writeFileSync(immune, '[]');
  prependTo(
    box,
    'supervisor.js',
    `const kill = process.kill;
    process.kill = (pid, name) => {
      if (!JSON.parse(require('fs').readFileSync(${JSON.stringify(immune)})).includes(pid)) return kill(pid, name);
      kill(pid, 0);
      throw Object.assign(new Error('not permitted'), { code: 'EPERM' });
    };`,
  );
  await box.configure({ autoResume: false });
  const sessions = await startOneForEachVerb(box);
  writeFileSync(immune, JSON.stringify(sessions.map(({ pid }) => pid)));
  for (const { keeperPid } of sessions) signal(keeperPid, 'SIGKILL');

  const refuse = async ({ id, pid, verb }) => {
    const orphan = await box.waitFor(id, 'orphan');
    expect(orphan).toMatchObject({ pid, keeperPid: null, error: expect.stringContaining(`pid ${pid}`) });
    expect(await box.run([verb, id])).toMatchObject({ code: 1, stderr: expect.stringContaining(`pid ${pid}`) });
    expect(await box.session(id)).toEqual(orphan);
  };
  // Each attempt to end one takes 3 s.
  await clock.runDuring(Promise.all(sessions.map(refuse)));

  writeFileSync(immune, '[]');
  for (const { id, pid, verb } of sessions) {
    await box.belay(verb, id);
    expect(isRunning(pid)).toBe(false);
  }
  await resumed(box, sessions[0]);
  expect((await box.json('ls')).map(({ status }) => status)).toEqual(['idle', 'exited', 'exited']);
});

test('a recorded pid that now belongs to another process never gets a signal', async ({ box }) => {
  const sessions = await startOneForEachVerb(box);
  await reboot(box);
  // Any signal ends `sleep`, and its parent learns which.
  const bystander = spawn('sleep', ['600'], { env: box.env });
  const home = new Home(box.belayHome);
  const runFolders = sessions.flatMap(({ id }) => box.runFolders(id));
  const records = [...runFolders.map(claimPath), ...runFolders.map(agentPath)];
  for (const path of [...records, generationPath(home, highestGeneration(home))]) {
    const text = readFileSync(path, 'utf8');
    expect(text).toMatch(/"pid":\d+/);
    writeFileSync(path, text.replace(/"pid":\d+/, `"pid":${bystander.pid}`));
  }

  for (const { id, verb } of sessions) await box.belay(verb, id);
  await resumed(box, sessions[0]);
  await box.belay('shutdown', '--all');
  expect(isRunning(bystander.pid)).toBe(true);
  bystander.kill('SIGUSR1');
  expect(await once(bystander, 'exit')).toEqual([null, 'SIGUSR1']);
});
