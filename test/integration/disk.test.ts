// A limit on file size fails writes as a full disk does, a short one first, and needs no privilege.
// Only Linux can set it on a running process.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { listSegments } from '../../src/system/state/run-files';
import { claimOf, flood, homeOf, release } from '../support/behind';
import { isRunning } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { bash, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const limitFiles = (pid, bytes) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);

/** Leaves the keeper and the supervisor room for the start of a write, and not for its end. */
function fillDisk(box, { id, keeperPid }) {
  const limits = [
    [keeperPid, statSync(listSegments(box.runFolders(id)[0]).at(-1)!.path).size + 10],
    [claimOf(box).process.pid, 5_000],
  ];
  for (const [pid, bytes] of limits) limitFiles(pid, bytes);
  return () => limits.forEach(([pid]) => isRunning(pid) && limitFiles(pid, 'unlimited'));
}

describe.runIf(process.platform === 'linux')('with a full disk', () => {
  test('messages are refused, while output, answers and Interrupt go on; with room, all is saved', async ({ box }) => {
    box.model.script('ask', bash('touch made.txt'), [say('Made it.'), bash('touch never.txt')]);
    const before = await box.waitFor(await box.start('ask'), 'needs_input');
    const { id } = before;
    const follower = box.spawn('show', id, '--follow');
    await until(() => follower.output.includes('touch made.txt'));
    const makeRoom = fillDisk(box, before);

    const refused = await box.run(['send', id, 'not durable']);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/Nothing was sent.*Free some disk/)]);
    await box.belay('allow', id);
    await until(() => /Made it\..*touch never\.txt/s.test(follower.output));
    // The journal lacks this prompt, so the next supervisor has only the keeper's word for it.
    await box.killSupervisor();
    expect((await box.waitFor(id, 'needs_input')).prompts).toMatchObject([{ input: { command: 'touch never.txt' } }]);
    await box.belay('interrupt', id);
    expect(await box.waitFor(id, 'idle')).toMatchObject({
      pid: before.pid,
      errorCode: 'disk-full',
      error: expect.stringContaining('output is not being saved'),
    });

    makeRoom();
    expect(await box.turn(id, 'durable')).toMatchObject({ pid: before.pid, error: null });
    expect(JSON.stringify(box.model.requests)).not.toContain('not durable');
    const seqs = box.journal(id).map(({ seq }) => seq);
    expect(seqs).toEqual(seqs.map((_, index) => index + 1));
  });

  test('output beyond what a keeper can hold is lost, and the gap is shown with its size', async ({ box }) => {
    const id = await box.start('hello');
    const makeRoom = fillDisk(box, await box.waitFor(id, 'idle'));
    await flood(box, id, 8);
    makeRoom();
    await box.waitFor(id, ({ error }) => error === null);
    const seqs = box.journal(id).map(({ seq }) => seq);
    const gap = `notice: ${seqs.at(-1)! - seqs.length} frames of output are missing`;
    expect(await box.said(id)).toContainEqual(expect.stringContaining(gap));
  });

  test('nothing new starts, Stop works, and the database stays whole until it can be saved', async ({ box, clock }) => {
    const session = await box.waitFor(await box.start('hello'), 'idle');
    const makeRoom = fillDisk(box, session);
    const saved = readFileSync(homeOf(box).database);
    expect(await box.run(['new'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Free some disk space') });
    await box.belay('stop', session.id);
    expect(isRunning(session.pid)).toBe(false);
    expect((await box.run(['ls'])).stderr).toContain('could not save its records');
    expect(readFileSync(homeOf(box).database)).toEqual(saved);

    makeRoom();
    // A save that failed is tried again after 5 s.
    await clock.skip(5_000);
    await until(async () => (await box.run(['ls'])).stderr === '');
    await box.killSupervisor();
    expect(await box.json('ls')).toMatchObject([{ id: session.id, status: 'exited' }]);
  });

  test('a Stop that could not be saved is not taken for a crash', async ({ box }) => {
    box.model.script('ask', bash('touch never.txt'));
    const session = await box.waitFor(await box.start('ask'), 'needs_input');
    fillDisk(box, session);
    await box.belay('stop', session.id);
    await box.killSupervisor();
    expect(await box.waitFor(session.id, ({ live }) => !live)).toMatchObject({ status: 'exited', restartAt: null });
  });

  test('an update that finds no room uses the copy that is there', async ({ box }) => {
    const { version } = await box.json('status');
    const command = ['--fsize=100', process.execPath, join(release(box, '9.0.0'), 'cli.js'), 'status', '--json'];
    expect(JSON.parse(execFileSync('prlimit', command, { env: box.env, encoding: 'utf8' })).version).toBe(version);
  });
});
