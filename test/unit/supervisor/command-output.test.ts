import { expect, test } from 'vitest';
import { KIB, MIB } from '../../../src/protocol/limits';
import { DirectTasks } from '../../../src/supervisor/kinds/direct/tasks';

function runningCommand(output) {
  const task = { id: 'task', callId: 'call', isCommand: true, background: false, startedAt: 0, endedAt: undefined };
  const run = { task, now: 0, reads: 0, fails: false };
  const ask = async () => {
    run.reads++;
    if (run.fails) throw new Error('claude did not answer.');
    return { output };
  };
  const tasks = new DirectTasks(
    () => ({ tasks: [task] }),
    ask,
    () => run.now,
  );
  return Object.assign(run, { read: () => tasks.readOutput('call') });
}

test('viewers share each read, and a command that has ended is read once more', async () => {
  const run = runningCommand('one');
  expect(await Promise.all([run.read(), run.read()])).toMatchObject([{ text: 'one' }, { nextInMs: 1_000 }]);
  expect(run.reads).toBe(1);
  Object.assign(run, { fails: true }).task.endedAt = 1;
  await expect(run.read()).rejects.toThrow('did not answer');
  run.fails = false;
  expect(await run.read()).toMatchObject({ text: 'one', nextInMs: null });
  run.now += 60_000;
  await run.read();
  expect(run.reads).toBe(3);
});

test('a night of watching a command that floods takes a small part of the journal', async () => {
  const run = runningCommand('x'.repeat(8 * KIB));
  while (run.now < 8 * 3_600_000) run.now += (await run.read()).nextInMs;
  expect(run.reads * 8 * KIB).toBeLessThan(16 * MIB);
});
