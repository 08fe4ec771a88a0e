// Puts a session in every state, lets them all die in one way, and compares what becomes of each.
import { expect } from 'vitest';
import { SendMessage, WithdrawMessage } from '../../src/protocol/direct';
import { isRunning, processesOf, signal } from '../../dev/cleanup.mjs';
import {
  boot,
  continuations,
  occurrences,
  reboot,
  RESUMED,
  resumed,
  startStreaming,
  toldModel,
} from '../support/crashes';
import { test } from '../support/fixtures';
import { bash, pauseAt, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const signalEach = (name, field) => (_, sessions) => sessions.forEach((s) => s[field] && signal(s[field], name));

const DEATHS = {
  'claude is killed': signalEach('SIGKILL', 'pid'),
  'the keeper is killed': signalEach('SIGKILL', 'keeperPid'),
  'the power fails': reboot,
  async 'the machine shuts down'(box) {
    const pids = processesOf(box.root).map(({ pid }) => pid);
    for (const name of ['SIGSTOP', 'SIGTERM', 'SIGCONT']) for (const pid of pids) signal(pid, name);
    await until(() => !pids.some(isRunning));
  },
};

/** The interrupt reaches the journal, and `claude` never gets to act on it. */
async function interruptUnheard(box, { id, pid }) {
  signal(pid, 'SIGSTOP');
  box.spawn('interrupt', id);
  await until(() => box.journal(id).some(({ kind, data }) => kind === 'in' && data.includes('"interrupt"')));
}

async function expectNotContinued(box, id, text) {
  await box.waitFor(id, ({ live, wakesOnMessage, restartAt }) => !live && wakesOnMessage && restartAt === null);
  await box.turn(id, `after ${text}`);
  const told = toldModel(box, `after ${text}`);
  expect(continuations(told)).toBe(0);
  expect(await box.said(id)).not.toContain(RESUMED);
  return told;
}

/** Each brings a session into its state, and gives the session and a check for after the death. */
const STATES = {
  async idle(box) {
    const before = await box.waitFor(await box.start('an old chat'), 'idle');
    const check = async () =>
      expect(await expectNotContinued(box, before.id, 'a rest')).toBe('an old chat\nafter a rest');
    return { before, check };
  },

  async 'streaming, with a queue'(box) {
    const before = await startStreaming(box, 'a long story');
    const client = await box.connect();
    const withdrawn = { id: before.id, messageId: crypto.randomUUID() };
    await box.send(before.id, 'queued one');
    await client.call(SendMessage, { ...withdrawn, text: 'never mind' });
    await box.send(before.id, 'queued two');
    expect(await client.call(WithdrawMessage, withdrawn)).toBe(true);
    client.dispose();
    const check = async () => {
      expect((await resumed(box, before)).conversationId).toBe(before.conversationId);
      const told = toldModel(box, 'a long story');
      expect(told.match(/a long story|was cut off|queued \w+|never mind/g)).toEqual([
        'a long story',
        'was cut off',
        'queued one',
        'queued two',
      ]);
      expect((await box.said(before.id)).filter((line) => line !== 'assistant: Carried on.')).toEqual([
        'user: a long story',
        'assistant: first words ',
        RESUMED,
        ...['This session was cut off', 'queued one', 'queued two'].map((text) => expect.stringContaining(text)),
      ]);
    };
    return { before, check };
  },

  async 'running a tool'(box) {
    const command = 'echo once >> runs.txt; echo $$ > tool.pid; exec sleep 600';
    box.model.script('a long job', bash(command), () => new Promise(() => {}));
    const id = await box.start('a long job');
    const before = await box.waitFor(id, 'needs_input');
    await box.allow(id);
    const toolPid = await box.pidIn('tool.pid');
    let ranAlongside = false;
    box.model.on('request', (body) => {
      const text = JSON.stringify(body.messages);
      ranAlongside ||= text.includes('a long job') && continuations(text) > 0 && isRunning(toolPid);
    });
    const check = async () => {
      await resumed(box, before);
      expect([ranAlongside, box.read('runs.txt')]).toEqual([false, 'once\n']);
      const told = toldModel(box, 'a long job');
      expect([occurrences(told, 'a long job'), continuations(told)]).toEqual([1, 1]);
      // A `claude` that gets SIGTERM puts the call's end in the history itself.
      const named = told.includes(`before you repeat one:\n- Bash: ${command}`);
      expect(named || /Exit code 1\d\d/.test(box.transcript(before.conversationId))).toBe(true);
    };
    return { before, check };
  },

  async 'asking for approval'(box) {
    box.model.script('a risky step', bash('touch approved.txt'));
    const before = await box.waitFor(await box.start('a risky step'), 'needs_input');
    const check = async () => {
      await resumed(box, before);
      expect(toldModel(box, 'a risky step')).toMatch(/have not run.*\n- Bash: touch approved.txt/);
      expect((await box.said(before.id)).join('\n')).toMatch(/^notice: .*1 prompt open.*\nBash: touch approved.txt/m);
      expect((await box.run(['allow', before.id, before.prompts[0].id])).stderr).toContain('no open prompt');
      expect(box.journal(before.id).filter(({ data }) => data.includes('"behavior":"allow","updatedInput'))).toEqual(
        [],
      );
    };
    return { before, check };
  },

  async 'working on merged and absorbed messages'(box) {
    const { id, release } = await startStreaming(box, 'an opener');
    const held = pauseAt(1);
    box.model.script('merged two', bash('touch merged.txt'));
    box.model.script('as you continue this turn.', say('never finished', held.before));
    for (const text of ['merged one', 'merged two']) await box.send(id, text);
    release();
    const before = await box.waitFor(id, 'needs_input');
    await box.send(id, 'absorbed one');
    await box.allow(id);
    await held.reached;
    const check = async () => {
      await resumed(box, before);
      const told = toldModel(box, 'an opener');
      expect(told.match(/(merged|absorbed) (one|two)|was cut off/g)).toEqual([
        'merged one',
        'merged two',
        'absorbed one',
        'was cut off',
      ]);
    };
    return { before, check };
  },

  async stopped(box) {
    const { id } = await startStreaming(box, 'a dull story');
    await box.stop(id);
    const before = await box.session(id);
    return { before, check: async () => expect(await box.session(id)).toEqual(before) };
  },

  async interrupted(box) {
    const before = await startStreaming(box, 'a wrong turn');
    await interruptUnheard(box, before);
    return { before, check: () => expectNotContinued(box, before.id, 'an interrupt') };
  },
};

// On the real clock, since notices are placed among claude's own records by their time.
test.for(Object.keys(DEATHS))(
  'every state comes back as it should when %s',
  { timeout: 240_000 },
  async (death, { box }) => {
    box.model.fallback = () => say('Carried on.');
    const sessions = [];
    for (const enter of Object.values(STATES)) sessions.push(await enter(box));
    const befores = sessions.map(({ before }) => before);
    await DEATHS[death](box, befores);
    for (const { check } of sessions) await check();
    expect(befores.flatMap(({ pid, keeperPid }) => [pid, keeperPid]).filter((pid) => pid && isRunning(pid))).toEqual(
      [],
    );
  },
);

test('an Interrupt before its turn began calls that message off, and the rest of the queue goes on', async ({
  box,
  clock,
}) => {
  await boot(box, clock);
  const before = await box.waitFor(await box.start('hello'), 'idle');
  signal(before.pid, 'SIGSTOP');
  await box.send(before.id, 'called off');
  await interruptUnheard(box, before);
  await box.send(before.id, 'this instead');
  signal(before.pid, 'SIGKILL');
  await resumed(box, before);
  expect(toldModel(box, 'hello')).toBe('hello\nthis instead');
  expect(await box.said(before.id)).toContain(
    'notice: The session ended before Claude took up 1 queued message:\ncalled off',
  );
});

test('a message and an answer that race with a death each count once', async ({ box, clock }) => {
  await boot(box, clock);
  box.model.script('count', bash('echo once >> count.txt'));
  const before = await box.waitFor(await box.start('count'), 'needs_input');
  const client = await box.connect();
  const message = { id: before.id, messageId: crypto.randomUUID(), text: 'a late word' };
  signal(before.pid, 'SIGSTOP');
  await box.allow(before.id);
  await client.call(SendMessage, message);
  signal(before.pid, 'SIGKILL');
  signal(before.keeperPid, 'SIGKILL');
  // As a sender does that never got its acknowledgement.
  await Promise.all([client.deliver(SendMessage, message), client.deliver(SendMessage, message)]);
  await resumed(box, before);
  const told = toldModel(box, 'count');
  expect(told).toMatch(/may have run.*\n- Bash: echo once/);
  expect([occurrences(told, 'a late word'), box.read('count.txt')]).toEqual([1, '']);
});
