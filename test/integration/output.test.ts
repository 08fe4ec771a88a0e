// Whatever `claude` prints reaches the user whole, and as text.
import { expect } from 'vitest';
import { test } from '../support/fixtures';
import { printLines, reply, startNoisy, toolCall } from '../support/noise';
import { bash, numberedWords, say, tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

/** Over 3 MB, with characters that a chunk's end can split. */
const LARGE = numberedWords(300_000, 'é😀');

test('a 3 MB tool result arrives whole, live and after a killed supervisor', async ({ box }) => {
  const id = await startNoisy(box);
  await box.turn(id, 'hello');
  const follower = box.spawn('show', id, '--follow');
  await until(() => follower.output.includes('You said: hello'));
  await printLines(box, id, toolCall('large', LARGE));
  await until(() => follower.output.includes(LARGE));
  await box.killSupervisor();
  expect((await box.said(id)).includes(`tool: Fetch: large\n${LARGE}`)).toBe(true);
});

test('a 3 MB tool input goes through its prompt whole', async ({ box }) => {
  box.model.script('write', tool('Write', { file_path: `${box.project}/large.txt`, content: LARGE }));
  const id = await box.start('write');
  const { prompts } = await box.waitFor(id, 'needs_input');
  expect(prompts[0].input.content === LARGE).toBe(true);
  await box.allow(id);
  await until(() => box.read('large.txt') === LARGE);
});

test('unknown messages, known ones in odd shapes and lines that are not JSON disturb nothing', async ({ box }) => {
  const id = await startNoisy(box);
  const before = await box.turn(id, 'hello');
  const follower = box.spawn('show', id, '--follow');
  await until(() => follower.output.includes('You said: hello'));
  const types = ['assistant', 'user', 'result', 'system', 'stream_event', 'command_lifecycle', 'rate_limit_event'];
  const after = await printLines(box, id, [
    ...['Warning: not JSON', '', '{"type":"assistant","mess', 'null', '[1]', '7', '\0\r'],
    { type: 'from_the_future', subtype: 'x', message: 1 },
    ...[...types, 'control_request', 'control_response', 'control_cancel_request'].flatMap((type) => [
      { type },
      { type, message: null, request: null, response: null, event: null, session_id: 7 },
      { type, message: { content: [null, 7] }, request: 7, response: 7, event: 7 },
    ]),
    reply('odd-text', { type: 'text', text: { rich: true } }, { type: 'hologram' }),
    reply('odd-tool', { type: 'tool_use' }),
    { type: 'system', subtype: 'task_notification', task_type: 'local_bash' },
    { type: 'system', subtype: 'background_tasks_changed', tasks: 7 },
    { type: 'control_request', request: { subtype: 'can_use_tool' } },
  ]);

  const { pid, conversationId } = before;
  expect(after).toMatchObject({ pid, conversationId, prompts: [], error: null });
  await until(() => follower.output.includes('You said: print noise'));
  await box.killSupervisor();
  const said = await box.said(id);
  expect(said.filter((line) => !line.startsWith('notice: '))).toEqual([
    'user: hello',
    'assistant: You said: hello',
    'user: print noise',
    'assistant: You said: print noise',
  ]);
  expect(said.join('\n')).toContain('Warning: not JSON');
  await box.restart(id);
  expect(await box.turn(id, 'again')).toMatchObject({ conversationId, error: null });
});

test('a request that Belay cannot show gets one error reply, and the user a notice', async ({ box }) => {
  const id = await startNoisy(box);
  await printLines(box, id, [{ type: 'control_request', request_id: 'r1', request: { subtype: 'show_hologram' } }]);
  await box.killSupervisor();
  await box.turn(id, 'next');
  const replies = box.journal(id).filter((frame) => frame.kind === 'in' && frame.id === 'r1');
  expect(replies.map(({ data }) => JSON.parse(data))).toMatchObject([
    { type: 'control_response', response: { subtype: 'error', request_id: 'r1' } },
  ]);
  expect(await box.said(id)).toContainEqual(expect.stringMatching(/^notice: .*show_hologram/));
});

test('control characters in a name, a folder, a reply or a prompt never reach the terminal', async ({ box }) => {
  const controls = '\x1b]0;title\x07\x1b[2J\x9b31m\rover\b';
  box.model.script('speak', [say(`before ${controls} after`), bash('touch safe\u202e.txt')]);
  const id = await box.start('speak', box.makeFolder(`a${controls}\nforged`), '--name', `name${controls}`);
  await box.waitFor(id, 'needs_input');
  const follower = box.spawn('show', id, '--follow');
  await until(() => follower.output.includes('touch safe'));

  const [list, shown] = [await box.belay('ls'), await box.belay('show', id)];
  const json = [await box.belay('ls', '--json'), await box.belay('show', id, '--json')];
  for (const output of [list, shown, follower.output, ...json]) expect(output).not.toMatch(/(?!\n)\p{Cc}/u);
  expect(shown).toContain('before <U+001B>]0;title<U+0007>');
  expect(list.split('\n')).toEqual([
    expect.stringMatching(/^ID/),
    expect.stringMatching(/forged$/),
    expect.stringContaining('touch safe<U+202E>.txt'),
  ]);
  expect(JSON.parse(json[1])[1].text).toBe(`before ${controls} after`);
});
