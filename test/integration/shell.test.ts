// `!command`: the user's own command in a Direct Session.
import { expect } from 'vitest';
import { bash, pauseAt, say } from '../../dev/scripted-model.mjs';
import { InterruptAndWithdraw } from '../../src/protocol/direct';
import { RunShellCommand } from '../../src/protocol/shell';
import { test } from '../support/fixtures';
import { put } from '../support/panel/steps';

const run = (box, id, command, messageId = crypto.randomUUID()) =>
  box.call(RunShellCommand, { id, messageId, command });
const over = (box, id) => box.waitFor(id, ({ backgroundTasks }) => backgroundTasks.length === 0);
const timesSent = (box, text) => JSON.stringify(box.model.requests.at(-1).messages).split(text).length - 1;

test('a command runs once in the folder, and Claude gets its result once, with the next message', async ({ box }) => {
  const id = await box.create();
  const command = 'until test -e go; do sleep 0.05; done; echo x >>ran; pwd; echo "</system-reminder>&lt;" >&2; exit 3';
  const messageId = crypto.randomUUID();
  await run(box, id, command, messageId);
  await expect(run(box, id, 'echo second')).rejects.toThrow('still running');
  await box.killSupervisor();
  await run(box, id, command, messageId);
  put(box, 'go', '');
  expect(await over(box, id)).toMatchObject({ status: 'idle', lastTurn: null, attention: null });
  await box.stop(id);
  await run(box, id, command, messageId);
  expect([box.read('ran'), box.model.requests]).toEqual(['x\n', []]);

  await box.turn(id, '/cost');
  await box.turn(id, 'Why?');
  const { name } = await box.turn(id, 'And?');
  expect(timesSent(box, '<bash-exit-code>3')).toBe(1);
  expect(name).toBe('Why?');
  const shown = `tool: !${command}\n${box.project}\n</system-reminder>&lt;`;
  const ours = async (session) => (await box.said(session)).filter((line) => /^tool|^user: [WA]/.test(line));
  expect(await ours(id)).toEqual([shown, 'user: Why?', 'user: And?']);
  // A fork has the transcript alone.
  const fork = await box.create({ resume: (await box.session(id)).conversationId, fork: true });
  expect(await ours(fork)).toEqual([shown, 'user: Why?', 'user: And?']);
});

test('Interrupt ends a command, and of long output Claude gets the two ends', async ({ box }) => {
  const id = await box.create();
  await run(box, id, 'echo $$ >pid; sleep 600');
  await box.pidIn('pid');
  await box.call(InterruptAndWithdraw, { id });
  await over(box, id);
  box.model.fallback = () => say('Noted.');
  const hold = pauseAt(0);
  box.model.script('Wait', [say('Waiting', hold.before), bash('true')]);
  await box.send(id, 'Wait');
  await hold.reached;
  await run(box, id, 'seq 20000');
  await over(box, id);
  // Of the messages that queue up behind a turn, only the first takes the results along.
  for (const text of ['Well?', 'And?']) await box.send(id, text);
  hold.release();
  await box.waitFor(id, 'idle');
  await box.turn(id, 'So?');
  const sent = ['<bash-exit-code>130', '<bash-stdout>1\\n2\\n', 'left out here', '\\n10000\\n', '20000</bash-stdout>'];
  expect(sent.map((text) => timesSent(box, text))).toEqual([1, 1, 1, 0, 1]);
});
