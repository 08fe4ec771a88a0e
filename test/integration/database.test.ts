import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import initSqlJs from 'sql.js';
import { expect } from 'vitest';
import { MIGRATIONS } from '../../src/supervisor/store/migrations';
import { homeOf } from '../support/behind';
import { signal } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { bash } from '../../dev/scripted-model.mjs';
import { restoreState } from '../support/state-fixture.mjs';
import { until } from '../../dev/until.mjs';

const sql = await initSqlJs();
const bytesOf = (box) => readFileSync(homeOf(box).database);

function change(box, statement) {
  const database = new sql.Database(bytesOf(box));
  database.exec(statement);
  writeFileSync(homeOf(box).database, database.export());
}

test.for(MIGRATIONS.map((_, index) => index + 1))('a state folder of format %i opens', async (format, { box }) => {
  await restoreState(`state-${format}`, box);
  // Whether its turn would be continued by itself depends on the fixture's age.
  change(box, `INSERT INTO settings VALUES ('machine', '{"autoResume":false}')`);
  const [stopped, cutOff] = await box.json('ls');
  expect(stopped).toMatchObject({
    name: 'Stopped',
    status: 'exited',
    folder: box.project,
    permissionMode: 'acceptEdits',
  });
  expect(await box.said(stopped.id)).toEqual(['user: hello', 'assistant: You said: hello']);
  expect(await box.belay('events', stopped.id)).toContain('Stopped by the user.');

  expect(await box.waitFor(cutOff.id, 'crashed')).toMatchObject({ name: 'Cut off', heldBack: true, prompts: [] });
  await box.resume(cutOff.id);
  await until(() => JSON.stringify(box.model.requests).includes('and then this'));
  expect(JSON.stringify(box.model.requests)).toContain('- Bash: touch made.txt');
});

test('a newer schema is refused and left as it is, while sessions keep running', async ({ box, clock }) => {
  const running = await box.waitFor(await box.start('hello'), 'idle');
  await box.belay('shutdown');
  const own = bytesOf(box);
  change(box, 'PRAGMA user_version = 999');
  const newer = bytesOf(box);
  const { code, stderr } = await box.run(['ls']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/newer Belay \(schema 999.*was not changed/)]);
  expect(bytesOf(box)).toEqual(newer);

  writeFileSync(homeOf(box).database, own);
  // The supervisor that refused stays for 2 s.
  await clock.skip(2_000);
  await until(async () => (await box.run(['ls'])).code === 0);
  expect(await box.session(running.id)).toEqual(running);
});

test('a damaged file is set aside, and sessions are found again from their keepers', async ({ box }) => {
  box.model.script('ask', bash('touch made.txt'));
  const stopped = await box.start('ask');
  await box.waitFor(stopped, 'needs_input');
  await box.stop(stopped);
  const live = await box.waitFor(await box.start('ask'), 'needs_input');

  const damages = [(bytes) => bytes.subarray(0, 5_000), (bytes) => bytes.fill(0xff, 4096), () => Buffer.alloc(0)];
  for (const damage of damages) {
    await box.belay('shutdown');
    const damaged = damage(bytesOf(box));
    writeFileSync(homeOf(box).database, damaged);
    const aside = /damaged, and is kept as (.*?)\. /.exec((await box.run(['ls'])).stderr)![1];
    expect(readFileSync(aside)).toEqual(damaged);
    expect(await box.session(live.id)).toEqual(live);
    expect(await box.session(stopped)).toMatchObject({ name: 'ask', status: 'exited', restartAt: null });
  }
  expect(readdirSync(box.belayHome).filter((name) => name.includes('damaged'))).toHaveLength(3);
  await box.allow(live.id);
  await box.waitFor(live.id, 'idle');
  expect(readdirSync(box.project)).toEqual(['made.txt']);
});

test('one record that cannot be read is named and kept, and blocks no other', async ({ box }) => {
  await restoreState('state-1', box);
  change(box, `INSERT INTO sessions VALUES ('0badf00d', '{"id":')`);
  writeFileSync(join(box.belayHome, 'sessions', '.DS_Store'), '');
  const { stdout, stderr } = await box.run(['ls', '--json']);
  expect([JSON.parse(stdout).length, stderr]).toEqual([2, expect.stringContaining('0badf00d')]);
  await box.belay('forget', JSON.parse(stdout)[0].id);
  expect(bytesOf(box).includes('0badf00d{"id":')).toBe(true);
});

test("a session's events tell its story across supervisors", async ({ box }) => {
  const id = await box.start('hello');
  signal((await box.waitFor(id, 'idle')).pid, 'SIGKILL');
  await box.waitFor(id, 'crashed');
  await box.resume(id);
  await box.stop(id);
  await box.killSupervisor();
  const story = /^\d{4}-.*Z {2}Started claude.*ended by SIGKILL.*Started claude.*Stopped by the user/s;
  expect(await box.belay('events', id)).toMatch(story);
});
