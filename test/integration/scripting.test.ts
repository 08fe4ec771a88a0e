// `belay run` and `belay wait`, as a script uses them.
import { once } from 'node:events';
import { expect } from 'vitest';
import { test } from '../support/fixtures';
import { bash, httpError, numberedWords, pauseAt, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const ID = /^[0-9a-f]{8}\n$/;

test('run prints the whole last reply alone, and the session stays', async ({ box }) => {
  const reply = numberedWords(600);
  box.model.script('from stdin', [say('Let me look.'), bash('true')], say(reply));
  const { code, stdout, stderr } = await box.run(['run', '-', '--name', 'Night', '--', '--allowedTools=Bash'], {
    input: 'from stdin',
  });
  expect([code, stdout, stderr]).toEqual([0, `${reply}\n`, expect.stringMatching(ID)]);
  await box.belay('send', 'Night', 'again');
  expect(await box.json('wait', 'Night')).toMatchObject([{ lastTurn: { outcome: 'done', text: 'You said: again' } }]);
  expect(await box.run(['run', ' '])).toMatchObject({ code: 1, stderr: expect.stringContaining('empty') });
  expect(await box.json('ls')).toHaveLength(1);
});

test('the exit code tells what became of the work, and of several sessions the highest counts', async ({ box }) => {
  const held = pauseAt(1);
  box.model.script('ask', bash('touch made.txt'));
  box.model.script('fail', httpError(400, 'invalid_request_error', 'No such thing'));
  box.model.script('slow', say('Nearly there', held.before));
  const run = (name, ...options) => box.run(['run', name, '--name', name, ...options]);
  expect(await Promise.all([run('ask'), run('fail'), run('slow', '--timeout', '0')])).toMatchObject([
    { code: 3, stdout: '', stderr: expect.stringContaining('needs you: $ touch made.txt') },
    { code: 4, stdout: '', stderr: expect.stringMatching(/Request refused.*No such thing/) },
    { code: 124, stdout: '', stderr: expect.stringContaining('still working') },
  ]);
  const codeOf = async (...args) => (await box.run(['wait', ...args])).code;
  expect(await codeOf('ask', 'fail')).toBe(4);
  expect(await codeOf('ask', 'slow', '--any')).toBe(3);
  expect(await codeOf('nobody')).toBe(1);
  expect(await codeOf('slow', '--timeout', 'soon')).toBe(2);
  await box.belay('stop', 'slow');
  expect(await codeOf('slow')).toBe(4);
});

test('wait outlives the supervisor, and takes a restart for work', async ({ box, clock }) => {
  const held = pauseAt(1);
  box.model.script('go', say('Nearly there', held.before));
  const id = await box.start('go');
  await held.reached;
  const waiter = box.spawn('wait', id);
  const ended = once(waiter.child, 'close');
  await until(() => clock.pids().includes(waiter.child.pid));
  await box.killSupervisor();
  const { pid } = await box.waitFor(id, 'working');
  process.kill(pid, 'SIGKILL');
  expect([await clock.runDuring(ended), waiter.output]).toEqual([[0, null], `${id}  done\n`]);
  expect((await box.session(id)).pid).not.toBe(pid);
});

test('a prompt after -- is sent to a Direct Session, once', async ({ box }) => {
  const id = await box.belay('new', '--', '--model', 'haiku', '--verbose', 'Fix the cart');
  await box.waitFor(id, ({ lastTurn }) => lastTurn);
  await box.restart(id);
  await box.turn(id, 'and then this');
  expect(box.heard()).toEqual(['Fix the cart', 'and then this']);
});
