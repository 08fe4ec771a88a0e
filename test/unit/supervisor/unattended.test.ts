// The programs that the supervisor runs for a user who is away.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { WatchSessions } from '../../../src/protocol/sessions';
import * as stayAwake from '../../../src/system/stay-awake';
import { isRunning } from '../../../dev/cleanup.mjs';
import { until } from '../../../dev/until.mjs';
import { test } from './support/machine';

const node = (script, ...args) => [process.execPath, '-e', script, ...args];
const APPEND_STDIN = 'fs.appendFileSync(process.argv[1], fs.readFileSync(0))';
const NOTE_PID = 'fs.writeFileSync(process.argv[1], `${process.pid}`)';
const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const warnings = async (machine) => (await machine.call(WatchSessions, {})).warnings;
const warning = async (machine) => until(async () => (await warnings(machine))[0]);

function stayAwakeWith(...commands) {
  const spy = vi.spyOn(stayAwake, 'stayAwakeCommands').mockReturnValue(commands);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

/** Gives a function that waits for so many events. */
async function collectEvents(machine) {
  const path = join(machine.root, 'events; $(not a shell)');
  await machine.configure({ notifyProgram: node(APPEND_STDIN, path) });
  const all = () => read(path).split('\n').slice(0, -1).map(JSON.parse);
  return (count) => until(all, ({ length }) => length >= count);
}

test('the notify program gets each event once, and none for what Belay mends by itself', async ({ machine }) => {
  const events = await collectEvents(machine);
  const id = await machine.working('go', { name: 'Night' });
  machine.claude(id).ask('Bash', { command: 'npm test' });
  const [asked] = await events(1);
  const about = { id, name: 'Night', folder: machine.project, at: machine.clock.now(), cause: null };
  expect(asked).toEqual({ ...about, event: 'needs_input', title: '“Night” needs you', text: '$ npm test' });

  await machine.boot();
  machine.clock.advance(5_000);
  machine.claude(id).endAgent();
  (await machine.run(id, 2)).fail('overloaded', 529);
  await machine.waitFor(id, ({ waiting }) => waiting);
  machine.clock.advance(5_000);
  await machine.waitFor(id, ({ waiting }) => !waiting);
  machine.claude(id).fail('billing_error', 400, 'Too low');
  await events(2);

  await machine.boot();
  await machine.send(id, 'paid');
  machine.clock.advance(1_000);
  machine.claude(id).finish('All pass.');
  expect((await events(3)).slice(1)).toMatchObject([
    { event: 'failed', cause: 'billing', text: 'Billing problem. Too low. Check your plan or credit, then retry.' },
    { event: 'finished', text: 'All pass.' },
  ]);
});

test('a restart of the machine is an event only for work that cannot go on', async ({ machine }) => {
  const events = await collectEvents(machine);
  const [finished, failed] = [await machine.used(), await machine.working()];
  machine.claude(failed).fail('billing_error', 400);
  await events(2);
  const cutOff = await machine.working();
  machine.clock.advance(60_000);
  await machine.reboot({ environment: { ...machine.env, ANTHROPIC_API_KEY: 'of another account' } });
  for (const id of [finished, failed, cutOff]) await machine.waitFor(id, ({ live }) => !live);
  machine.clock.advance(5_000);
  expect((await events(3)).slice(2)).toMatchObject([{ id: cutOff, event: 'failed' }]);
  expect((await machine.session(finished)).attention.about).toBe('finished');
});

test.for([
  [['/no/such/program'], /could not be started.*belay\.notify\.program/],
  [node('console.error("No route"); process.exit(7)'), /ended with code 7 \(No route\)/],
])('a notify program that fails is reported: %j', async ([notifyProgram, expected], { machine }) => {
  await machine.configure({ notifyProgram });
  await machine.used();
  expect(await warning(machine)).toMatch(expected);
});

test('a notify program that hangs is ended after 30 s', async ({ machine }) => {
  const path = join(machine.root, 'pid');
  await machine.configure({ notifyProgram: node(`${NOTE_PID}; setTimeout(() => {}, 60_000)`, path) });
  await machine.used();
  const pid = await until(() => Number(read(path)));
  machine.clock.advance(30_000);
  expect(await warning(machine)).toContain('was ended after 30 s');
  await until(() => !isRunning(pid));
});

test('the machine is kept awake through work and waits, by the first means that works', async ({ machine }) => {
  const path = join(machine.root, 'pid');
  const stayAwakeCommands = stayAwakeWith(node('process.exit(1)'), node(`${NOTE_PID}; process.stdin.resume()`, path));
  const id = await machine.working();
  await machine.waitFor(id, 'working');
  expect(stayAwakeCommands).not.toHaveBeenCalled();
  await machine.configure({ keepAwake: true });
  const pid = await until(() => Number(read(path)));

  machine.claude(id).fail('overloaded', 529);
  await machine.waitFor(id, ({ waiting }) => waiting);
  machine.clock.advance(5_000);
  await machine.waitFor(id, ({ waiting }) => !waiting);
  expect([isRunning(pid), stayAwakeCommands.mock.calls.length]).toEqual([true, 1]);
  machine.claude(id).finish();
  await until(() => !isRunning(pid));
  expect(await warnings(machine)).toEqual([]);
});

test('a machine that cannot be kept awake says so', async ({ machine }) => {
  stayAwakeWith(node('process.exit(1)'));
  await machine.configure({ keepAwake: true });
  await machine.working();
  expect(await warning(machine)).toContain('cannot keep this machine awake');
});
