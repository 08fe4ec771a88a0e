// Usage limits, overloads and outages: who waits them out, and for how long.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { InterruptAndWithdraw } from '../../../src/protocol/direct';
import { MoveSession } from '../../../src/protocol/moves';
import { InterruptSession, ResumeSession, RetryTurn, StopSession } from '../../../src/protocol/sessions';
import { until } from '../../../dev/until.mjs';
import { test } from './support/machine';

const [HOUR, DAY] = [3_600_000, 86_400_000];
const CONTINUATION = expect.stringContaining('Continue');
const waits = ({ waiting }) => waiting;
const failed = ({ failure }) => failure;
const watchdogOf = (keeper) => keeper.spec.environment.CLAUDE_CODE_RETRY_WATCHDOG;
/** The API gives whole seconds. */
const inHours = (machine, hours) => Math.floor((machine.clock.now() + hours * HOUR) / 1000) * 1000;
const heard = (machine, id) => machine.runs(id).flatMap((run) => run.heard);
const continued = (machine, id, count = 2) => until(() => heard(machine, id).length >= count);

/** A session whose turn a usage limit has ended. */
async function atLimit(machine, resetsAt = inHours(machine, 3)) {
  const id = await machine.working();
  machine.claude(id).failAtLimit(resetsAt);
  await machine.waitFor(id, waits);
  return { id, resetsAt };
}

/** A session in whose turn `claude` waits for a usage limit. */
async function inTurnAtLimit(machine) {
  const [id, resetsAt] = [await machine.working(), inHours(machine, 3)];
  machine.claude(id).retry('rate_limit', 429, { delayMs: 3 * HOUR, resetsAt });
  await machine.waitFor(id, waits);
  return { id, resetsAt };
}

async function inTurnInOutage(machine) {
  const id = await machine.working();
  machine.claude(id).retry('unknown', null);
  await machine.waitFor(id, waits);
  return { id };
}

const WAITS = Object.entries({ 'between turns': atLimit, 'in a turn': inTurnAtLimit });

test('the watchdog is on, unless the user has set it or turned waiting off', async ({ machine }) => {
  expect(watchdogOf(machine.claude(await machine.create()))).toBe('1');
  await machine.configure({ waitOutFailures: false });
  expect(watchdogOf(machine.claude(await machine.create()))).toBeUndefined();
  await machine.boot({
    environment: { ...machine.env, CLAUDE_CODE_RETRY_WATCHDOG: '0' },
    settings: { waitOutFailures: true },
  });
  expect(watchdogOf(machine.claude(await machine.create()))).toBe('0');
});

test("Belay's own value does not pass for the user's when a keeper hands its environment back", async ({ machine }) => {
  const id = await machine.working();
  await machine.boot({ settings: { waitOutFailures: false } });
  await machine.waitFor(id, 'working');
  machine.clock.advance(5_000);
  machine.claude(id).endAgent();
  expect(watchdogOf(await machine.run(id, 2))).toBeUndefined();
});

test('a window that does not know a setting leaves it as it is', async ({ machine }) => {
  await machine.configure({ waitOutFailures: false });
  await machine.configure({ autoResume: false });
  expect(machine.registry.services.store.settings).toMatchObject({ waitOutFailures: false, autoResume: false });
});

test.for([
  ['overloaded', 529, 'overloaded'],
  ['server_error', 500, 'overloaded'],
  ['unknown', null, 'network'],
  ['rate_limit', 429, 'usage_limit'],
])('a retry for %s (%s) shows as a wait, until the model replies', async ([error, status, cause], { machine }) => {
  const id = await machine.working();
  machine.claude(id).retry(error, status, { delayMs: 8_000 });
  const waiting = { for: cause, until: machine.clock.now() + 8_000 };
  expect(await machine.waitFor(id, waits)).toMatchObject({ status: 'working', waiting, lastTurn: null });
  machine.claude(id).print({ type: 'stream_event', event: { type: 'message_start', message: { id: 'm' } } });
  expect(await machine.waitFor(id, (session) => !session.waiting)).toMatchObject({ status: 'working' });
});

test('a turn that a limit has ended goes on at the reset, and counts as one turn', async ({ machine }) => {
  const startedAt = machine.clock.now();
  const { id, resetsAt } = await atLimit(machine);
  machine.clock.advance(resetsAt - machine.clock.now() - 1);
  expect(await machine.settled(id)).toMatchObject({
    status: 'working',
    live: true,
    waiting: { for: 'usage_limit', until: resetsAt },
    failure: null,
    attention: null,
  });
  machine.clock.advance(1);
  await continued(machine, id);
  machine.claude(id).finish();
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'done' }, turn: { startedAt } });
  expect(heard(machine, id)).toEqual(['go', CONTINUATION]);
});

test.for(WAITS)('a wait %s outlasts a restart of the machine, and ends at its time', async ([, start], { machine }) => {
  const { id, resetsAt } = await start(machine);
  await machine.reboot();
  await machine.waitFor(id, ({ live }) => !live);
  machine.clock.advance(resetsAt - machine.clock.now() - 1);
  expect(await machine.settled(id)).toMatchObject({
    status: 'working',
    waiting: { for: 'usage_limit', until: resetsAt },
    restartAt: resetsAt,
    heldBack: false,
    attention: null,
  });
  machine.clock.advance(1);
  expect((await machine.run(id, 2)).heard).toHaveLength(1);
  machine.claude(id).finish();
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'done' } });
});

test.for(
  WAITS.flatMap(([when, start]) =>
    [InterruptSession, InterruptAndWithdraw, StopSession].flatMap((request) =>
      [false, true].map((reboot) => ({ when, start, request, reboot })),
    ),
  ),
)('$request.method calls off a wait $when for good (after a restart: $reboot)', async (given, { machine }) => {
  const { id } = await given.start(machine);
  if (given.reboot) await machine.reboot().then(() => machine.waitFor(id, ({ live }) => !live));
  await machine.call(given.request, { id });
  await machine.waitFor(id, ({ status }) => status !== 'working');
  await machine.reboot();
  await machine.settled(id);
  machine.clock.advance(DAY);
  await machine.call(ResumeSession, { id });
  const calledOff = { waiting: null, failure: null, lastTurn: { outcome: 'interrupted' } };
  expect(await machine.waitFor(id, 'idle')).toMatchObject(calledOff);
  expect(heard(machine, id)).toEqual(['go']);
});

test.for(WAITS)('turning waiting off ends a wait %s as a failure', async ([, start], { machine }) => {
  const { id } = await start(machine);
  await machine.configure({ waitOutFailures: false });
  expect(await machine.waitFor(id, failed)).toMatchObject({ status: 'idle', failure: 'usage_limit', waiting: null });
  await machine.configure({ waitOutFailures: true });
  machine.clock.advance(4 * HOUR);
  await machine.settled(id);
  expect(heard(machine, id)).toEqual(['go']);
});

test('pauses double up to 15 minutes, and after a day the failure is left to the user', async ({ machine }) => {
  const id = await machine.working();
  const pauses = [];
  for (let session; ;) {
    machine.claude(id).fail('overloaded', 529);
    session = await machine.waitFor(id, (now) => now.waiting || now.failure);
    if (session.failure) break;
    pauses.push((session.waiting.until - machine.clock.now()) / 1000);
    machine.clock.advance(pauses.at(-1) * 1000);
    await machine.waitFor(id, (now) => !now.waiting);
  }
  expect(pauses.slice(0, 11)).toEqual([5, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
  expect(Math.floor(pauses.reduce((sum, pause) => sum + pause) / 3600)).toBe(24);
});

test('sessions that share a limit go on 2 s apart', async ({ machine }) => {
  const resetsAt = inHours(machine, 1);
  const all = [await atLimit(machine, resetsAt), await atLimit(machine, resetsAt), await atLimit(machine, resetsAt)];
  const goneOnAfter = async (ms) => {
    machine.clock.advance(ms);
    for (const { id } of all) await machine.settled(id);
    return all.filter(({ id }) => heard(machine, id).length > 1).length;
  };
  const steps = [resetsAt - machine.clock.now(), 1_999, 1, 2_000];
  const counts = [];
  for (const ms of steps) counts.push(await goneOnAfter(ms));
  expect(counts).toEqual([1, 1, 2, 3]);
});

test('sessions that wait for one reset in their turns are paused across it, to go on 2 s apart', async ({
  machine,
}) => {
  const all = [await inTurnAtLimit(machine), await inTurnAtLimit(machine), await inTurnAtLimit(machine)];
  const pausesAfter = async (ms) => {
    machine.clock.advance(ms);
    for (const { id } of all) await machine.settled(id);
    return all.map(({ id }) => machine.claude(id).pauses);
  };
  expect(await pausesAfter(all[0].resetsAt - machine.clock.now() - 1_001)).toEqual([[], [], []]);
  expect(await pausesAfter(1)).toEqual([[], [3_000], [5_000]]);
  expect(await pausesAfter(60_000)).toEqual([[], [3_000], [5_000]]);
});

test('a supervisor that dies before it has saved a continuation does not send a second', async ({ machine }) => {
  const { id } = await atLimit(machine);
  machine.diskFull = true;
  machine.clock.advance(3 * HOUR);
  await continued(machine, id);
  machine.diskFull = false;
  await machine.boot();
  machine.claude(id).finish();
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'done' } });
  expect(heard(machine, id)).toHaveLength(2);
});

test("the user's own message takes the place of the continuation", async ({ machine }) => {
  const { id } = await atLimit(machine);
  await machine.send(id, 'never mind');
  machine.claude(id).finish();
  await machine.waitFor(id, 'idle');
  machine.clock.advance(4 * HOUR);
  await machine.settled(id);
  expect(heard(machine, id)).toEqual(['go', 'never mind']);
});

test('Retry does not wait for the reset', async ({ machine }) => {
  const { id } = await atLimit(machine);
  await machine.call(RetryTurn, { id });
  expect(heard(machine, id)).toEqual(['go', CONTINUATION]);
});

test('a refused sign-in that the watchdog keeps repeating is ended as a failure', async ({ machine }) => {
  const id = await machine.working();
  machine.claude(id).retry('authentication_failed', 401, { attempt: 3 });
  expect(await machine.settled(id)).toMatchObject({ status: 'working', waiting: null });
  machine.claude(id).retry('authentication_failed', 401, { attempt: 4 });
  expect(await machine.waitFor(id, failed)).toMatchObject({ failure: 'signed_out', lastTurn: { outcome: 'failed' } });
});

test('a token that expires during an outage gets all its tries', async ({ machine }) => {
  const id = await machine.working();
  machine.claude(id).retry('overloaded', 529, { attempt: 9 });
  for (const attempt of [10, 11, 12]) machine.claude(id).retry('authentication_failed', 401, { attempt });
  expect(await machine.settled(id)).toMatchObject({ status: 'working', failure: null });
  machine.claude(id).retry('authentication_failed', 401, { attempt: 13 });
  await machine.waitFor(id, failed);
});

test.for([
  ['a limit', inTurnAtLimit],
  ['an outage', inTurnInOutage],
])(
  "a wait for %s whose timer stood still during the machine's sleep goes on at waking",
  async ([, start], { machine }) => {
    const { id } = await start(machine);
    machine.clock.time += 30 * HOUR;
    machine.clock.advance(5_000);
    await continued(machine, id);
    expect(heard(machine, id)).toEqual(['go', CONTINUATION]);
    // The network is often not back yet.
    machine.claude(id).fail('server_error', null);
    expect((await machine.waitFor(id, waits)).waiting).toEqual({ for: 'network', until: machine.clock.now() + 5_000 });
  },
);

test('an overload at the end of a long limit is waited out, in a turn and between turns', async ({ machine }) => {
  const resetsAt = inHours(machine, 48);
  const [between, within] = [(await atLimit(machine, resetsAt)).id, await machine.working()];
  machine.claude(within).retry('rate_limit', 429, { delayMs: 2 * DAY, resetsAt });
  await machine.waitFor(within, waits);
  machine.clock.advance(2 * DAY);
  await continued(machine, between);
  machine.claude(between).fail('overloaded', 529);
  machine.claude(within).retry('overloaded', 529, { attempt: 2 });
  for (const id of [between, within])
    expect(await machine.settled(id)).toMatchObject({ waiting: { for: 'overloaded' } });
  expect((await machine.session(within)).lastTurn).toBeNull();
});

test('a turn whose transcript is gone is not continued in an empty conversation', async ({ machine }) => {
  const { id } = await atLimit(machine);
  rmSync(join(machine.claude(id).spec.label.configDir, 'projects'), { recursive: true });
  await machine.reboot();
  await machine.waitFor(id, ({ live }) => !live);
  machine.clock.advance(3 * HOUR);
  await machine.waitFor(id, failed);
  await expect(machine.call(RetryTurn, { id })).rejects.toThrow('no transcript');
  expect(machine.runs(id)).toHaveLength(1);
});

test('a move that interrupts calls off a wait between turns', async ({ machine }) => {
  const { id } = await atLimit(machine);
  await machine.call(MoveSession, { id, to: 'terminal', interrupt: true, trust: true });
  const moved = await machine.waitFor(id, ({ kind }) => kind === 'terminal');
  expect(moved.lastTurn.outcome).toBe('interrupted');
});

test('a wait that ended over three days ago is left to the user', async ({ machine }) => {
  const { id } = await atLimit(machine);
  machine.killSupervisor();
  machine.clock.advance(4 * DAY);
  await machine.reboot();
  expect(await machine.waitFor(id, failed)).toMatchObject({ failure: 'usage_limit', restartAt: null });
});
