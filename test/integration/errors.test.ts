import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { supervisorPids } from '../support/behind';
import { isRunning, processesOf } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { tool } from '../../dev/scripted-model.mjs';

const failure = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });

test('a missing folder, a file for a folder and a missing claude are refused, and leave no record', async ({ box }) => {
  writeFileSync(join(box.project, 'file'), '');
  expect(await box.run(['new', 'nowhere'])).toEqual(failure(`${join(box.project, 'nowhere')} does not exist`));
  expect(await box.run(['new', 'file'])).toEqual(failure('is not a folder'));
  expect(await box.run(['new', '--resume', 'unknown'])).toEqual(failure('There is no conversation "unknown"'));
  for (const BELAY_CLAUDE of ['./absent', './file']) {
    expect(await box.run(['new'], { env: { BELAY_CLAUDE } })).toEqual(failure(join(box.project, BELAY_CLAUDE)));
  }
  expect(await box.json('ls')).toEqual([]);
  expect(await box.run(['ls'], { env: { BELAY_HOME: join(box.project, 'file') } })).toEqual(failure('BELAY_HOME'));
});

test('every command names an unknown id', async ({ box }) => {
  await box.belay('status');
  const verbs = ['show', 'events', 'allow', 'deny', 'interrupt', 'stop', 'kill', 'resume', 'restart', 'forget'];
  const commands = [...verbs.map((verb) => [verb, '../x']), ['send', '../x', 'hello']];
  for (const result of await Promise.all(commands.map((args) => box.run(args)))) {
    expect(result).toEqual(failure('There is no session "../x"'));
  }
});

test('a claude that exits at once is shown with its own words, and is not started again', async ({ box }) => {
  await box.run(['new', '--', '--no-such-flag']);
  const [{ id }] = await box.json('ls');
  expect(await box.waitFor(id, 'error')).toMatchObject({
    error: expect.stringMatching(/exited with code 1.*unknown option '--no-such-flag'/s),
    exitCode: 1,
    live: false,
    restartAt: null,
  });
  expect(await box.run(['send', id, 'hello'])).toEqual(failure('not running'));
});

test('a claude that cannot be spawned says why', async ({ box }) => {
  const BELAY_CLAUDE = join(box.root, 'claude');
  writeFileSync(BELAY_CLAUDE, '#!/no/such/interpreter\n', { mode: 0o755 });
  const { stdout } = await box.run(['new'], { env: { BELAY_CLAUDE } });
  expect((await box.waitFor(stdout.trim(), 'error')).error).toMatch(/could not be started.*ENOENT/);
});

test('a mistake in use exits with 2 and starts nothing; help exits with 0', async ({ box }) => {
  const mistakes = [
    [],
    ['nonsense'],
    ['send', 'id'],
    ['ls', '--bogus'],
    ['new', '--kind', 'x'],
    ['stop', 'a', 'b'],
    ['new', '--name', ' '],
  ];
  for (const result of await Promise.all(mistakes.map((args) => box.run(args)))) {
    expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(/help/) });
  }
  expect(await box.belay('--help')).toContain('Usage: belay');
  await box.belay('shutdown', '--all');
  expect(processesOf(box.root)).toEqual([]);
});

test('shutdown leaves sessions running; with --all it ends them, even with no supervisor up', async ({ box }) => {
  const id = await box.start('hello');
  const { pid, keeperPid } = await box.waitFor(id, 'idle');
  await box.belay('shutdown');
  expect([supervisorPids(box), isRunning(pid)]).toEqual([[], true]);

  await box.belay('shutdown', '--all');
  expect([pid, keeperPid, ...supervisorPids(box)].filter(isRunning)).toEqual([]);
  expect(await box.session(id)).toMatchObject({ status: 'exited', error: null, restartAt: null });
});

test('a message may start with a dash, and must be UTF-8', async ({ box }) => {
  const id = await box.create();
  await box.belay('send', id, '- fix this');
  expect(await box.run(['send', id, '-'], { input: Buffer.from('café', 'latin1') })).toEqual(failure('not UTF-8'));
  await box.waitFor(id, 'idle');
  expect(await box.said(id)).toEqual(['user: - fix this', 'assistant: You said: - fix this']);
});

test('show prints all that a prompt would allow, and allow does not pass for an answer to a question', async ({
  box,
}) => {
  const options = ['A', 'B'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Which?', header: 'Pick', multiSelect: false, options }];
  box.model.script(
    'go',
    tool('Write', { file_path: join(box.project, 'a'), content: 'one\ntwo\u202e' }),
    tool('AskUserQuestion', { questions }),
  );
  const id = await box.start('go');
  await box.waitFor(id, 'needs_input');
  expect(await box.belay('show', id)).toMatch(/── prompt \w+: Write\n.*content: one\ntwo<U\+202E>/s);
  await box.belay('allow', id);
  await box.waitFor(id, ({ prompts }) => prompts[0]?.tool === 'AskUserQuestion');
  expect(await box.run(['allow', id])).toEqual(failure('is a question'));
});
