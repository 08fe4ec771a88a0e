// Slash commands and background work, as a viewer of the conversation sees them.
import { expect } from 'vitest';
import { WatchConversation } from '../../src/protocol/conversation';
import { GetContextUsage, SetModel, StopTask } from '../../src/protocol/direct';
import { RenameSession } from '../../src/protocol/sessions';
import { test } from '../support/fixtures';
import { bash, httpError, pauseAt, say, tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

test('the model that is shown is the one that is asked, however it was chosen', async ({ box }) => {
  const client = await box.connect();
  const shown = async (id) => (await client.call(WatchConversation, { id })).details.modelName;
  const asked = async (id) => {
    await box.turn(id, 'which model?');
    return box.model.requests.at(-1).model;
  };
  const id = await box.create();
  await client.call(SetModel, { id, model: 'haiku' });
  expect(await shown(id)).toBe('Haiku');

  await box.turn(id, '/model sonnet');
  await box.turn(id, '/model no-such-model');
  await box.stop(id);
  expect(await shown(id)).toBe('Sonnet');
  await box.resume(id);
  expect(await asked(id)).toContain('sonnet');

  await box.turn(id, '/model opus');
  expect(await shown(id)).toBe('Opus');
  await client.call(SetModel, { id, model: 'haiku' });
  await box.restart(id);
  expect(await asked(id)).toContain('haiku');

  // A session with no choice of its own gets the model of the conversation that it resumes.
  const { conversationId } = await box.session(id);
  await box.stop(id);
  await box.belay('forget', id);
  const other = await box.belay('new', '--resume', conversationId);
  await client.call(GetContextUsage, { id: other });
  expect(await shown(other)).toBe('Haiku');
  expect(await asked(other)).toContain('haiku');
});

test('/rename names the session until the user does, and a command that claude lacks shows once', async ({ box }) => {
  const id = await box.start('hello');
  await box.waitFor(id, 'idle');
  expect((await box.turn(id, '/rename Foo bar')).name).toBe('Foo bar');
  await (await box.connect()).call(RenameSession, { id, name: 'Mine' });
  box.disconnect();
  await box.killSupervisor();

  await box.turn(id, '/help');
  await box.turn(id, '/help');
  const { name } = await box.turn(id, 'bye');
  expect(name).toBe('Mine');
  const help = ['user: /help', expect.stringMatching(/^notice: \/help/)];
  expect((await box.said(id)).slice(-7, -1)).toEqual([
    expect.stringContaining('Foo bar'),
    ...help,
    ...help,
    'user: bye',
  ]);
});

test('work that is stopped, finished or interrupted says which', async ({ box }) => {
  const client = await box.connect();
  const view = (id) => client.call(WatchConversation, { id });
  const says = (id, text) => until(async () => (await box.said(id)).includes(text));
  const agent = { description: 'Job C', prompt: 'do c', subagent_type: 'general-purpose', run_in_background: true };
  const hold = pauseAt(0);
  box.model.script('do c', say('C ok', hold.before));
  box.model.script('go', [bash('sleep 600', { run_in_background: true, description: 'Server' }), tool('Agent', agent)]);
  const id = await box.start('go');
  await until(() => box.journal(id).some(({ data }) => data.includes('"type":"result"')));
  const tasks = async () => (await view(id)).details.backgroundTasks;
  const server = await until(async () => (await tasks()).find(({ description }) => description === 'Server'));
  await client.call(StopTask, { id, taskId: server.id });
  await says(id, 'notice: Stopped: Server');
  hold.release();
  await says(id, 'notice: Job C finished:\n\nC ok');

  await box.waitFor(id, 'idle');
  box.model.script('touch', bash('touch made'));
  await box.send(id, 'touch');
  await box.waitFor(id, 'needs_input');
  await box.belay('interrupt', id);
  await box.waitFor(id, 'idle');
  const call = (await view(id)).snapshot.items.findLast(({ kind }) => kind === 'tool');
  expect(call.result).toEqual({ text: 'Interrupted.', isError: true, interrupted: true });
});

test('a background agent that ends in the middle of a turn is reported too', async ({ box }) => {
  const [job, turn] = [pauseAt(0), pauseAt(1)];
  const agent = { description: 'Job D', prompt: 'do d', subagent_type: 'general-purpose', run_in_background: true };
  box.model.script('do d', say('D ok', job.before));
  box.model.script('go', tool('Agent', agent), say('still at it', turn.before));
  const id = await box.start('go');
  await turn.reached;
  job.release();
  await until(async () => (await box.said(id)).includes('notice: Job D finished:\n\nD ok'));
  expect((await box.session(id)).status).toBe('working');
});

test('a background agent that fails is named', async ({ box }) => {
  const agent = { description: 'Job E', prompt: 'do e', subagent_type: 'general-purpose', run_in_background: true };
  box.model.script('do e', httpError(400, 'invalid_request_error', 'no such thing'));
  box.model.script('go', tool('Agent', agent));
  const id = await box.start('go');
  await until(async () => (await box.said(id)).some((line) => /^notice: Job E: .*no such thing/s.test(line)));
});
