import { expect } from 'vitest';
import { applyChange } from '../../src/common/items';
import { conversationAsMarkdown } from '../../src/extension/panel/markdown';
import { WatchConversation } from '../../src/protocol/conversation';
import { SendMessage } from '../../src/protocol/direct';
import { InterruptSession } from '../../src/protocol/sessions';
import { RunShellCommand } from '../../src/protocol/shell';
import { PrepareEdit, ForkAtMessage, RewindConversation } from '../../src/protocol/turns';
import { isRunning } from '../../dev/cleanup.mjs';
import { bash, httpError, pauseAt, say, tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';
import { test } from '../support/fixtures';
import { lastResult, put } from '../support/panel/steps';

const REWOUND = 'You went back to an earlier message. Claude no longer sees what followed it.';
const turnOf = (text) => [text, `You said: ${text}`];

/** Steps on one session, with messages and replies named by their text. */
function stepsOn(box, id) {
  const items = async () => (await box.call(WatchConversation, { id })).snapshot.items;
  const ref = async (text) => {
    const item = (await items()).findLast((one) => one.text === text);
    return { id, messageId: item.uuid ?? item.id };
  };
  return {
    items,
    ref,
    shown: async () => (await items()).map((item) => item.text ?? item.input.command ?? item.name),
    rewind: async (text) => box.call(RewindConversation, await ref(text)),
    fork: async (text) => box.call(ForkAtMessage, await ref(text)),
    async turns(...texts) {
      for (const text of texts) await box.turn(id, text);
    },
    async kill() {
      process.kill((await box.session(id)).pid, 'SIGKILL');
      await box.waitFor(id, 'crashed');
    },
  };
}

test('what is abandoned stays so through a new supervisor, a kill and a stop, down to the first message', async ({
  box,
}) => {
  const id = await box.create();
  const { ref, shown, rewind, turns, kill } = stepsOn(box, id);
  box.model.script('three', httpError(400, 'invalid_request_error', 'Refused'));
  await turns('one', 'two', 'three');
  const before = await box.session(id);
  const [two, three] = [await ref('two'), await ref('three')];
  const { cursor } = await box.call(WatchConversation, { id });
  const watching = box.call(WatchConversation, { id, cursor });

  await rewind('two');
  const kept = [...turnOf('one'), REWOUND];
  expect((await watching).snapshot.items.map(({ text }) => text)).toEqual(kept);
  expect(await box.said(id)).toEqual(['user: one', 'assistant: You said: one', `notice: ${REWOUND}`]);
  expect(await box.call(RewindConversation, two)).toEqual([]);
  const { pid, conversationId } = before;
  for (const upset of [() => {}, () => box.killSupervisor()]) {
    await upset();
    expect(await box.waitFor(id, 'idle')).toMatchObject({ pid, conversationId, lastTurn: null, failure: null });
    expect(await shown()).toEqual(kept);
  }
  await kill();
  expect(await shown()).toEqual(kept);
  await box.call(RunShellCommand, { id, messageId: crypto.randomUUID(), command: 'echo $((40 + 2))' });
  await until(async () => (await box.said(id)).at(-1).endsWith('42'));
  await turns('typo');
  await rewind('typo');
  await turns('four');
  expect(box.heard()).toEqual(['one', expect.stringMatching(/four$/)]);
  expect(JSON.stringify(box.model.requests.at(-1).messages)).toContain('$((40 + 2))');
  expect((await box.session(id)).lastTurn.text).toBe('You said: four');
  await expect(box.call(RewindConversation, three)).rejects.toThrow('not in the conversation');
  await expect(rewind('You said: four')).rejects.toThrow('That is a reply');

  await box.stop(id);
  await rewind('one');
  await box.stop(id);
  expect(await box.resume(id)).toMatchObject({ status: 'idle', lastTurn: null });
  expect(await shown()).toEqual([REWOUND]);
  await turns('five');
  expect(box.heard()).toEqual(['five']);
  expect(await shown()).toEqual([REWOUND, ...turnOf('five')]);
});

test('going back and forking reach past a compaction and a /clear', async ({ box }) => {
  const id = await box.create();
  const { shown, rewind, fork, turns, kill } = stepsOn(box, id);
  await turns('one', 'two', '/clear', 'three', 'four', '/compact', 'five');

  const copy = await fork('You said: one');
  expect(await stepsOn(box, copy).shown()).toEqual(turnOf('one'));
  await box.turn(copy, 'aside');
  expect(box.heard()).toEqual(['one', 'aside']);
  await stepsOn(box, copy).turns('/cost', 'typo');
  await stepsOn(box, copy).rewind('typo');
  expect((await stepsOn(box, copy).shown()).slice(-2)).toEqual([expect.stringContaining('cost'), REWOUND]);

  await rewind('four');
  const kept = await shown();
  expect(kept.slice(0, 5)).toEqual([...turnOf('one'), ...turnOf('two'), '/clear']);
  expect(kept.slice(-3)).toEqual(['three', expect.stringMatching(/three$/), REWOUND]);
  await box.waitFor(id, 'idle');
  await kill();
  await turns('six');
  expect(box.heard()).toEqual([expect.stringMatching(/three$/), 'six']);
  expect(await shown()).toEqual([...kept, ...turnOf('six')]);

  await rewind('/clear');
  expect(await shown()).toEqual([...turnOf('one'), ...turnOf('two'), REWOUND]);
  await turns('seven');
  expect(box.heard()).toEqual(['one', 'two', 'seven']);
});

test('merged and queued messages can be gone back to, and work that was abandoned is ended for good', async ({
  box,
}) => {
  await box.configure({ autoResume: false });
  const id = await box.create({ args: ['--allowedTools=Bash'] });
  const { ref, shown, rewind, turns, kill } = stepsOn(box, id);
  const hold = pauseAt(1);
  box.model.script('one', say('Held back', hold.before));
  await box.send(id, 'one');
  await hold.reached;
  await box.send(id, 'a');
  await box.send(id, 'b');
  await until(async () => box.journal(id).filter(({ data }) => data.includes('"state":"queued"')).length === 3);
  hold.release();
  await box.waitFor(id, 'idle');
  const merged = [(await ref('a')).messageId, (await ref('b')).messageId];
  expect(await box.call(PrepareEdit, await ref('b'))).toEqual({ messageIds: merged });
  await rewind('a');
  expect(await shown()).toEqual(['one', 'Held back', REWOUND]);

  const waits = 'echo $$ > waits.pid; until [ -e go ]; do sleep 0.05; done';
  box.model.script('wait', bash(waits));
  await box.send(id, 'wait');
  await box.pidIn('waits.pid');
  await box.send(id, 'meanwhile');
  await until(async () => box.journal(id).filter(({ data }) => data.includes('"state":"queued"')).length === 5);
  box.makeFolder('my projé/go');
  await box.waitFor(id, 'idle');
  await rewind('meanwhile');
  const kept = ['one', 'Held back', 'wait', waits, REWOUND];
  expect(await shown()).toEqual(kept);

  const { pid } = await box.session(id);
  const sleeps = (name, more?) => bash(`echo $$ > ${name}.pid; sleep 600`, more);
  box.model.script('serve', sleeps('server', { run_in_background: true }), sleeps('busy'));
  await box.send(id, 'serve');
  const tools = [await box.pidIn('server.pid'), await box.pidIn('busy.pid')];
  const queued = { messageId: crypto.randomUUID(), text: 'queued' };
  await box.call(SendMessage, { id, ...queued });
  const requests = box.model.requests.length;
  expect(await rewind('serve')).toEqual([{ id: queued.messageId, text: 'queued' }]);
  await until(() => !tools.some(isRunning));
  expect(await box.session(id)).toMatchObject({ pid, status: 'idle', lastTurn: null });
  expect(await shown()).toEqual(kept);

  box.model.script('cut off', sleeps('cut'));
  await box.send(id, 'cut off');
  await box.pidIn('cut.pid');
  await kill();
  await rewind('cut off');
  expect(await shown()).toEqual(kept);
  await turns('last');
  expect(box.model.requests.length).toBe(requests + 2);
  expect(box.heard()).toEqual(['one', 'wait', 'last']);
  expect(JSON.stringify(box.model.requests.at(-1).messages)).not.toMatch(/meanwhile|server\.pid|task-notification>/);
});

test('an edit leaves unused forks whole, and a fork gets the results that went with its message', async ({ box }) => {
  const id = await box.create();
  const { items, rewind, fork, turns } = stepsOn(box, id);
  await turns('one');
  await box.call(RunShellCommand, { id, messageId: crypto.randomUUID(), command: 'echo $((40 + 2))' });
  await until(async () => (await box.said(id)).at(-1).endsWith('42'));
  await turns('two', 'three');
  const [beforeTwo, afterTwo, beforeThree] = [
    await fork('two'),
    await fork((await items()).at(-3).text),
    await fork('three'),
  ];
  for (const copy of [afterTwo, beforeThree]) await box.stop(copy);
  await box.turn(beforeTwo, 'aside');
  expect(JSON.stringify(box.model.requests.at(-1).messages)).toContain('$((40 + 2))');

  const { pid } = await box.session(id);
  await rewind('three');
  await turns('four');
  expect((await box.session(id)).pid, 'no fork has what was abandoned').toBe(pid);
  await rewind('two');
  for (const copy of [afterTwo, beforeThree]) {
    await box.resume(copy);
    await box.turn(copy, 'aside');
    expect(box.heard()).toEqual(['one', expect.stringMatching(/two$/), 'aside']);
  }
});

test('an edit undoes a schedule, a /compact and the first task’s title', async ({ box }) => {
  let title = 'Wrong task';
  box.model.aside = () => say(JSON.stringify({ title }));
  const id = await box.create();
  const { items, shown, rewind, turns } = stepsOn(box, id);
  await turns('pasted by mistake');
  await box.waitFor(id, ({ name }) => name === 'Wrong task');
  title = 'Cart total';
  await rewind('pasted by mistake');
  await turns('mend the cart');
  await box.waitFor(id, ({ name }) => name === 'Cart total');
  // So short a conversation is summarised whole.
  await turns('/compact');
  await rewind('/compact');
  expect(await shown()).toEqual([...turnOf('mend the cart'), REWOUND]);

  for (const prompt of ['kept job', 'abandoned job'])
    box.model.script(prompt, tool('CronCreate', { cron: '0 0 1 1 *', prompt }));
  box.model.script('list', tool('CronList', {}));
  await turns('kept job', 'abandoned job', 'list');
  expect(lastResult(box)).toContain('abandoned job');
  await rewind('abandoned job');
  await turns('list');
  expect(lastResult(box).match(/\w+ job/g)).toEqual(['kept job']);

  const before = (await shown()).filter((text) => text !== REWOUND);
  await turns('/compact keep only A');
  await rewind('/compact keep only A');
  expect(await shown(), 'the preserved reply goes too').toEqual([...before.slice(0, -1), REWOUND]);
  await turns('last');
  expect(box.heard()).toEqual(['mend the cart', 'kept job', 'list', 'last']);
  const exported = conversationAsMarkdown('Name', await items());
  expect(exported).toMatch(/mend the cart.*kept job.*You went back.*last/s);
  expect(exported).not.toMatch(/by mistake|abandoned job|compact/i);
});

test('a blocked message has nothing to go back to, and one whose plan was approved can be edited', async ({ box }) => {
  const blocks = { type: 'command', command: 'if grep -q BLOCKED; then exit 2; fi' };
  put(box, '../home/.claude/settings.json', JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [blocks] }] } }));
  const id = await box.create({ permissionMode: 'plan' });
  const { ref, rewind, turns } = stepsOn(box, id);
  await turns('one', 'BLOCKED');
  expect(await box.call(PrepareEdit, await ref('BLOCKED'))).toEqual({ messageIds: [] });

  box.model.script('make a plan', tool('ExitPlanMode', {}));
  await box.send(id, 'make a plan');
  await box.waitFor(id, 'needs_input');
  await box.allow(id);
  await box.waitFor(id, 'idle');
  await rewind('make a plan');
  await turns('make another');
  expect(box.heard()).toEqual(['one', 'make another']);
  expect((await box.session(id)).permissionMode, 'the mode stays as the approval left it').toBe('default');
});

test('a turn takes as long in history as it did live', async ({ box }) => {
  const id = await box.create({ args: ['--allowedTools=Bash'] });
  const live = new Map();
  const { cursor } = await box.call(WatchConversation, { id });
  const timesIn = (items) => [...items].flatMap(({ turn, text, name }) => (turn ? [[text ?? name, turn]] : []));
  box.model.script('work', [say('First'), bash('true')], say('Second'));
  await box.turn(id, 'work');
  await box.turn(id, '/cost');
  const hold = pauseAt(0);
  box.model.script('held', say('Never said', hold.before));
  box.model.script('a\nb', say('Both'));
  await box.send(id, 'held');
  await hold.reached;
  await box.send(id, 'a');
  await box.send(id, 'b');
  await box.call(InterruptSession, { id });
  await box.waitFor(id, ({ lastTurn, status }) => status === 'idle' && lastTurn.outcome === 'done');
  for (const change of (await box.call(WatchConversation, { id, cursor })).changes) applyChange(live, change);

  const times = timesIn(live.values());
  expect(times.map(([text]) => text)).toEqual(['First', 'Bash', 'Second', 'Interrupted.', 'Both']);
  const { conversationId } = await box.session(id);
  await box.stop(id);
  const resumed = await box.create({ resume: conversationId });
  expect(timesIn((await box.call(WatchConversation, { id: resumed })).snapshot.items)).toEqual(times);
});
