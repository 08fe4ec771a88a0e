// What the real `claude` does when the API fails, and what Belay makes of it.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Attach, Pause } from '../../src/protocol/keeper';
import { InterruptSession, RetryTurn } from '../../src/protocol/sessions';
import { linkToKeeper } from '../support/behind';
import { reboot } from '../support/crashes';
import { test } from '../support/fixtures';
import { view } from '../support/screen';
import { SUBSCRIBER } from '../../dev/sandbox.mjs';
import { bash, hangUp, httpError, limitHeaders, overloaded, say, tool, usageLimit } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const HOUR = 3_600_000;
const ALLOWED = '--allowedTools=Bash';
const inAnHour = () => Math.ceil(Date.now() / 1000) * 1000 + HOUR;
const failed = ({ failure }) => failure;
const done = ({ status, lastTurn }) => status === 'idle' && lastTurn?.outcome === 'done';

/** A turn that runs a tool, and whose next request gets the fault. */
function failAfterTool(box, fault) {
  box.model.script('go', bash('echo once >> ran.txt'), say('All done.'));
  box.model.fault = ({ step }) => (step > 0 ? fault : undefined);
}

test('an overload and then an outage are waited out in the turn, and no tool runs twice', async ({ box }) => {
  failAfterTool(box, overloaded());
  const id = await box.start('go', '--', ALLOWED);
  expect(await box.waitFor(id, ({ waiting }) => waiting?.for === 'overloaded')).toMatchObject({ status: 'working' });
  box.model.fault = hangUp;
  await box.waitFor(id, ({ waiting }) => waiting?.for === 'network');
  box.model.fault = () => undefined;
  expect(await box.waitFor(id, done)).toMatchObject({ waiting: null, lastTurn: { text: 'All done.' } });
  expect([box.heard(), box.read('ran.txt')]).toEqual([['go'], 'once\n']);
});

test('a usage limit shows its reset in the zone of the viewer, and is continued then after a reboot', async ({
  box,
  clock,
}) => {
  Object.assign(box.env, SUBSCRIBER);
  const resetsAt = inAnHour();
  failAfterTool(box, usageLimit(resetsAt));
  box.model.headers = limitHeaders('allowed', resetsAt, 0.42);
  const id = await box.start('go', '--', ALLOWED);
  const waiting = { for: 'usage_limit', until: resetsAt };
  expect(await box.waitFor(id, (session) => session.waiting)).toMatchObject({ status: 'working', waiting });
  const inTokyo = new Date(resetsAt + 9 * HOUR).toISOString().slice(11, 16);
  const { stdout } = await box.run(['ls'], { env: { TZ: 'Asia/Tokyo' } });
  expect(stdout).toContain(`Usage limit, continues at ${inTokyo}`);
  expect(stdout).toMatch(new RegExp(`5-hour limit \\d+% used, resets at ${inTokyo}`));

  await reboot(box);
  box.model.fault = () => undefined;
  expect(await box.waitFor(id, ({ live }) => !live)).toMatchObject({ status: 'working', waiting, restartAt: resetsAt });
  await clock.skip(HOUR + 1_000);
  expect((await box.waitFor(id, done)).planLimits).toEqual([{ name: 'five_hour', used: 0.42, resetsAt }]);
  expect(box.read('ran.txt')).toBe('once\n');
});

test("a keeper's pause of claude ends with its time, or with any input", async ({ box }) => {
  const id = await box.create();
  const { pid } = await box.session(id);
  const isPaused = () => execFileSync('ps', ['-o', 'state=', '-p', `${pid}`], { encoding: 'utf8' }).includes('T');
  const { generation } = await box.killSupervisor();
  const keeper = await linkToKeeper(box, id);
  await keeper.call(Attach, { generation });
  await keeper.call(Pause, { ms: HOUR });
  await until(isPaused);
  await keeper.call(Pause, { ms: 1 });
  await until(() => !isPaused());
  await keeper.call(Pause, { ms: HOUR });
  await until(isPaused);
  keeper.close();
  await box.send(id, 'hello');
  await box.waitFor(id, done);
});

test('with the watchdog off, Belay waits out the limit that has ended a turn', async ({ box, clock }) => {
  Object.assign(box.env, SUBSCRIBER, { CLAUDE_CODE_RETRY_WATCHDOG: '0' });
  const resetsAt = inAnHour();
  failAfterTool(box, usageLimit(resetsAt));
  const id = await box.start('go', '--', ALLOWED);
  expect(await box.waitFor(id, ({ lastTurn, waiting }) => lastTurn && waiting)).toMatchObject({
    waiting: { for: 'usage_limit', until: resetsAt },
    lastTurn: { outcome: 'failed' },
    attention: null,
  });
  box.model.fault = () => undefined;
  await clock.skip(HOUR + 1_000);
  await box.waitFor(id, done);
  expect([box.heard(), box.read('ran.txt')]).toEqual([['go', expect.stringContaining('Continue')], 'once\n']);
});

test("a subagent's wait shows, and its work is not done when a crash or an Interrupt ends it", async ({
  box,
  clock,
}) => {
  Object.assign(box.env, SUBSCRIBER);
  const resetsAt = inAnHour();
  const delegate = (run_in_background) =>
    tool('Agent', { description: 'Job', prompt: 'job', subagent_type: 'general-purpose', run_in_background });
  box.model.script('beside', delegate(true), say('Launched.'));
  box.model.script('within', delegate(false));
  box.model.script('job', usageLimit(resetsAt));
  const waiting = { for: 'usage_limit', until: resetsAt };
  const id = await box.create();
  for (const message of ['within', 'beside']) {
    await box.send(id, message);
    await box.waitFor(
      id,
      (session) => session.waiting && (message === 'within' || session.lastTurn.outcome === 'done'),
    );
    expect((await box.session(id)).waiting, message).toEqual(waiting);
    await box.call(InterruptSession, { id });
    expect((await box.waitFor(id, 'idle')).lastTurn.outcome, message).toBe('interrupted');
  }

  await box.send(id, 'beside');
  const { pid } = await box.waitFor(id, (session) => session.waiting && session.lastTurn.outcome === 'done');
  process.kill(pid, 'SIGKILL');
  expect(await box.waitFor(id, ({ live }) => !live)).toMatchObject({ status: 'working', waiting, attention: null });
  await clock.skip(HOUR + 1_000);
  expect((await box.waitFor(id, done)).lastTurn.text).toContain('was cut off');
});

test('each way for a turn to end has its outcome', async ({ box }) => {
  box.model.script('refuse', httpError(400, 'invalid_request_error', 'No such thing'));
  box.model.script('pay', httpError(400, 'invalid_request_error', 'Your credit balance is too low'));
  box.model.script('loop', bash('true'), bash('true'), bash('true'));
  box.model.script('wait', overloaded());
  const id = await box.create({ args: [ALLOWED, '--max-turns=2'] });
  for (const [message, failure, text] of [
    ['refuse', 'refused', 'No such thing'],
    ['pay', 'billing', 'too low'],
    ['loop', 'max_turns', 'maximum number of turns'],
  ]) {
    await box.send(id, message);
    const lastTurn = { outcome: 'failed', text: expect.stringContaining(text) };
    expect(await box.waitFor(id, failed), message).toMatchObject({ failure, lastTurn });
  }
  await box.send(id, 'wait');
  await box.waitFor(id, ({ waiting }) => waiting);
  await box.call(InterruptSession, { id });
  const calledOff = { lastTurn: { outcome: 'interrupted' }, waiting: null, failure: null, attention: null };
  expect(await box.waitFor(id, 'idle')).toMatchObject(calledOff);

  const thrifty = await box.start('loop', '--', ALLOWED, '--max-budget-usd=0.001');
  expect(await box.waitFor(thrifty, failed)).toMatchObject({ failure: 'max_budget' });
});

test('after a new sign-in, one command continues all that the old one stopped, in the same processes', async ({
  box,
}) => {
  const signIn = (accessToken) => {
    const claudeAiOauth = { accessToken, expiresAt: inAnHour(), scopes: ['user:inference'], subscriptionType: 'max' };
    writeFileSync(join(box.makeFolder('home/.claude'), '.credentials.json'), JSON.stringify({ claudeAiOauth }));
  };
  delete box.env.ANTHROPIC_AUTH_TOKEN;
  signIn('expired');
  const expired = httpError(401, 'authentication_error', 'OAuth token has expired');
  box.model.fault = ({ headers }) => (headers.authorization === 'Bearer fresh' ? undefined : expired);
  const ids = [await box.start('one'), await box.start('two')];
  const before = await Promise.all(ids.map((id) => box.waitFor(id, ({ failure }) => failure === 'signed_out')));

  signIn('fresh');
  expect(await box.belay('retry', '--all')).toBe(ids.join('\n'));
  for (const { id, pid } of before) expect(await box.waitFor(id, done)).toMatchObject({ pid, error: null });
});

test("a terminal's turns: a wait, an Interrupt, a failure and its Retry", async ({ box }) => {
  Object.assign(box.env, SUBSCRIBER);
  const resetsAt = inAnHour();
  box.model.script('limit', usageLimit(resetsAt));
  failAfterTool(box, httpError(400, 'invalid_request_error', 'No such thing'));
  const id = await box.create({ kind: 'terminal', trust: true, permissionMode: 'default', args: [ALLOWED] });
  await box.waitFor(id, 'idle');
  const screen = await view(box, id);

  await screen.submit('go');
  expect(await box.waitFor(id, failed)).toMatchObject({
    failure: 'refused',
    lastTurn: { outcome: 'failed', text: expect.stringContaining('No such thing') },
  });
  box.model.fault = () => undefined;
  await box.call(RetryTurn, { id });
  expect((await box.waitFor(id, done)).lastTurn.text).toContain('Continue from where you left off');
  expect(box.read('ran.txt')).toBe('once\n');

  await (await view(box, id)).submit('limit');
  const { waiting } = await box.waitFor(id, (session) => session.waiting);
  // The screen gives the time in minutes.
  expect([waiting.for, Math.abs(waiting.until - resetsAt) <= 60_000]).toEqual(['usage_limit', true]);
  await box.call(InterruptSession, { id });
  expect(await box.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'interrupted' }, waiting: null });
});
