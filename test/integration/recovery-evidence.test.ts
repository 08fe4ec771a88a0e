// The journal and the transcript disagree after a crash, in either direction, and a launch can be cut off too.
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { listSegments } from '../../src/system/state/run-files';
import { isRunning, signal } from '../../dev/cleanup.mjs';
import {
  boot,
  continuations,
  occurrences,
  prependTo,
  reboot,
  resumed,
  startStreaming,
  toldModel,
} from '../support/crashes';
import { test } from '../support/fixtures';
import { bash, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const ALLOW_BASH = ['--', '--allowedTools=Bash'];
const never = () => new Promise(() => {});

/** Restarts the machine, lets `damage` do what a power cut may, and resumes without the wait. */
async function rebootAndResume(box, before, damage = () => {}) {
  await reboot(box);
  damage();
  await box.resume(before.id);
  return resumed(box, before);
}

function cutTranscriptAt(box, { conversationId }, text) {
  const whole = box.transcript(conversationId);
  writeFileSync(box.transcriptPath(conversationId), whole.slice(0, whole.lastIndexOf('\n', whole.indexOf(text)) + 1));
}

test('claude records a message before the model sees it, and a reply before its turn ends', async ({ box }) => {
  const { id, conversationId } = await box.session(await box.create());
  const recorded = [];
  box.model.fallback = ({ text }) => {
    recorded.push(box.transcript(conversationId).includes(`"role":"user","content":"${text}"`));
    return say(`reply to ${text}`);
  };
  for (const text of ['one', 'two', 'three']) {
    await box.send(id, text);
    await until(() => box.journal(id).some(({ data }) => data.includes(`"result":"reply to ${text}"`)));
    recorded.push(box.transcript(conversationId).includes(`reply to ${text}`));
  }
  expect(recorded).toEqual(Array(6).fill(true));
});

test('a first message that nothing has worked on is sent again, in a fresh conversation', async ({ box }) => {
  const before = await box.waitFor(await box.create(), 'idle');
  signal(before.pid, 'SIGSTOP');
  await box.send(before.id, 'untouched');
  const after = await rebootAndResume(box, before);
  expect(after.conversationId).not.toBe(before.conversationId);
  expect([box.model.requests.length, toldModel(box, 'untouched')]).toEqual([1, 'untouched']);
  expect((await box.said(before.id)).filter((line) => line.startsWith('user'))).toEqual(['user: untouched']);
});

test.for(['first', 'later'])(
  'a %s message that only the journal has is quoted, with its call',
  async (which, { box }) => {
    box.model.script('deploy it', bash('echo once >> runs.txt'), never);
    const id = await box.create({ args: ['--allowedTools=Bash'] });
    if (which === 'later') await box.turn(id, 'hello');
    await box.send(id, 'deploy it');
    await until(() => box.journal(id).some(({ data }) => data.includes('tool_result')));
    const before = await box.session(id);
    const after = await rebootAndResume(box, before, () => cutTranscriptAt(box, before, 'deploy it'));

    const told = toldModel(box, 'deploy it');
    expect(told).toMatch(/history lacks:\n> deploy it\n\n.*may have run.*\n- Bash: echo once >> runs.txt/);
    expect([occurrences(told, 'deploy it'), box.read('runs.txt')]).toEqual([1, 'once\n']);
    expect(after.conversationId === before.conversationId).toBe(which === 'later');
  },
);

test('work that only the transcript has is not done again, and shows once', async ({ box, clock }) => {
  const before = await startStreaming(box, 'opener', ...ALLOW_BASH);
  box.model.script('deploy it', bash('echo once >> runs.txt'), say('Deployed.'));
  for (const text of ['test it', 'deploy it']) await box.send(before.id, text);
  signal(before.keeperPid, 'SIGSTOP');
  before.release();
  await until(() => box.transcript(before.conversationId).includes('Deployed.'));
  const expected = [
    'user: opener',
    'assistant: first words and more',
    'user: test it',
    'user: deploy it',
    expect.stringContaining('tool: Bash: echo once'),
    'assistant: Deployed.',
  ];
  await reboot(box);
  expect(await box.said(before.id)).toEqual(expected);
  await boot(box, clock);
  await resumed(box, before);
  expect(await box.said(before.id)).toEqual(expected);
  expect([box.model.requests.length, box.read('runs.txt')]).toEqual([3, 'once\n']);
});

test('a call that neither has is warned of, and its message is not sent again', async ({ box }) => {
  const before = await startStreaming(box, 'opener', ...ALLOW_BASH);
  box.model.script('deploy it', bash('echo once >> runs.txt; sleep 600'));
  await box.send(before.id, 'deploy it');
  signal(before.keeperPid, 'SIGSTOP');
  before.release();
  await until(() => box.read('runs.txt') && box.transcript(before.conversationId).includes('runs.txt'));
  await rebootAndResume(box, before, () => cutTranscriptAt(box, before, 'runs.txt'));
  const told = toldModel(box, 'deploy it');
  expect(told).toContain('Your last steps may be missing from your history');
  expect([occurrences(told, 'deploy it'), box.read('runs.txt')]).toEqual([1, 'once\n']);
});

test('a prompt that failed while claude worked on without its keeper is named', async ({ box }) => {
  const before = await startStreaming(box, 'opener');
  box.model.script('deploy it', bash('touch approved.txt'), say('I gave up.'));
  await box.send(before.id, 'deploy it');
  await box.killSupervisor();
  signal(before.keeperPid, 'SIGKILL');
  await until(() => !isRunning(before.keeperPid));
  before.release();
  await until(() => box.transcript(before.conversationId).includes('I gave up.'));
  await rebootAndResume(box, before);
  expect(toldModel(box, 'deploy it')).toMatch(/have not run.*\n- Bash: touch approved.txt/);
});

test("claude's filler after our message is not taken for an answer", async ({ box }) => {
  const first = await startStreaming(box, 'a story');
  box.model.script('where you left off.', never);
  await reboot(box);
  await box.resume(first.id);
  await until(() => box.model.requests.length === 2);
  const second = await box.session(first.id);
  box.model.script('where you left off.', say('The end.'));
  await rebootAndResume(box, second, () => {
    const lines = box.transcript(first.conversationId).split('\n');
    const filler = lines.findIndex((line) => line.includes('No response requested.'));
    expect(filler).toBeGreaterThan(0);
    writeFileSync(box.transcriptPath(first.conversationId), lines.slice(0, filler + 1).join('\n') + '\n');
  });
  const told = toldModel(box, 'a story');
  expect([occurrences(told, 'a story'), continuations(told)]).toEqual([1, 1]);
  expect((await box.said(first.id)).at(-1)).toBe('assistant: The end.');
});

test('a finished turn that a power cut took from the transcript is reported, and not done again', async ({ box }) => {
  const id = await box.start('hello');
  await box.waitFor(id, 'idle');
  const before = await box.turn(id, 'use tabs');
  await rebootAndResume(box, before, () => cutTranscriptAt(box, before, 'use tabs'));
  expect((await box.said(id)).slice(2)).toEqual([
    'user: use tabs',
    'assistant: You said: use tabs',
    expect.stringMatching(/^notice: .*no longer remembers:\nuse tabs$/),
  ]);
  expect(box.model.requests).toHaveLength(2);
});

test.for(['supervisor', 'keeper'])(
  'a %s that is killed before the claim of a run loses nothing',
  async (victim, { box, clock }) => {
    const [trap, caught] = ['trap', 'caught.pid'].map((name) => join(box.root, name));
    prependTo(
      box,
      'keeper.js',
      `const fs = require('fs');
    if (fs.existsSync(${JSON.stringify(trap)})) {
      fs.rmSync(${JSON.stringify(trap)});
      fs.writeFileSync(${JSON.stringify(caught)}, String(process.pid));
      process.kill(process.pid, 'SIGSTOP');
    }`,
    );
    await boot(box, clock);
    const before = await startStreaming(box, 'a story');
    await box.send(before.id, 'and a moral');
    writeFileSync(trap, '');
    signal(before.pid, 'SIGKILL');
    const late = await box.pidIn(caught);
    if (victim === 'keeper') signal(late, 'SIGKILL');
    else await box.killSupervisor();
    await boot(box, clock);
    await resumed(box, before);

    signal(late, 'SIGCONT');
    await until(() => !isRunning(late));
    expect(toldModel(box, 'a story').match(/a story|was cut off|a moral/g)).toEqual([
      'a story',
      'was cut off',
      'a moral',
    ]);
    expect(box.journal(before.id).filter(({ kind }) => kind === 'start')).toHaveLength(2);
  },
);

test.for(['empty', 'torn'])(
  'a run whose journal is %s before its start leaves the work with the last one',
  async (how, { box }) => {
    const first = await startStreaming(box, 'a story');
    await box.send(first.id, 'and a moral');
    await reboot(box);
    const transcript = box.transcript(first.conversationId);
    await box.resume(first.id);
    const second = await box.session(first.id);
    await reboot(box);
    box.model.requests.length = 0;
    await rebootAndResume(box, second, () => {
      const folder = join(box.belayHome, 'sessions', first.id, second.runId);
      const [{ path }] = listSegments(folder);
      truncateSync(path, how === 'empty' ? 0 : readFileSync(path).indexOf('and a moral'));
      rmSync(join(folder, 'checkpoint.json'), { force: true });
      writeFileSync(box.transcriptPath(first.conversationId), transcript);
    });
    expect(toldModel(box, 'a story').match(/a story|was cut off|a moral/g)).toEqual([
      'a story',
      'was cut off',
      'a moral',
    ]);
  },
);
