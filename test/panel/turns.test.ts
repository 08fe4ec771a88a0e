import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { contextBlock } from '../../src/common/editor-context';
import { WatchConversation } from '../../src/protocol/conversation';
import { SendMessage } from '../../src/protocol/direct';
import * as turns from '../../src/protocol/turns';
import { bash, say, tool } from '../../dev/scripted-model.mjs';
import { test } from '../support/panel/fixtures';
import {
  button,
  card,
  draft,
  finished,
  hasFocus,
  lastBlocks,
  queueBehind,
  said,
  seriousViolations,
  tabBackTo,
  turn,
} from '../support/panel/steps';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';

/** Opens the panel in a window that passes the requests about turns on, and notes them in `asked`. */
async function open(panel, options?) {
  const asked = [];
  const passOn = (request) => (params) => asked.push(request) && panel.client.deliver(request, params);
  panel.routes.push(...Object.values(turns).map((request) => [request, passOn(request)]));
  await panel.open(options);
  return asked;
}

test('an edit keeps its images and selection, outlasts a reload and a failure, and replaces what followed', async ({
  box,
  panel,
}) => {
  await open(panel);
  const { keyboard } = panel.page;
  const editor = card(panel, 'Edit of a past message');
  const text = editor.getByLabel('Edited text');
  const editButton = (words) => button(panel.page.getByRole('article').filter({ hasText: words }), 'Edit this message');
  await turn(panel, 'one');
  const images = [{ mediaType: 'image/png', data: PIXEL }];
  const context = {
    path: '/work/cart.ts',
    worktreePath: '/own/cart.ts',
    selection: { lines: [3, 5], text: 'a\n\nb\n', truncated: true },
  };
  await panel.call(SendMessage, { messageId: crypto.randomUUID(), text: 'two', images, context });
  await finished(panel, 'You said:');
  await panel.conversation().getByText('Worked for').nth(1).waitFor();

  await tabBackTo(panel, editButton('two'));
  await keyboard.press('Enter');
  await expect.poll(() => hasFocus(text)).toBe(true);
  await keyboard.press('Escape');
  await expect.poll(() => hasFocus(editButton('two'))).toBe(true);
  await keyboard.press('Enter');
  await text.waitFor();
  await keyboard.type(', again');
  await keyboard.press('Escape');
  expect(await hasFocus(button(editor, 'Discard'))).toBe(true);
  // The stand-in has no dialog to rewind files with.
  await button(editor, 'Send and Rewind Files').click();
  await editor.getByRole('alert').getByText('needs a real editor').waitFor();
  expect(await seriousViolations(panel)).toEqual([]);
  await panel.reload();
  await button(editor, 'Remove cart.ts:3-5 from the edit').waitFor();
  expect(await text.inputValue()).toBe('two, again');

  await queueBehind(panel, box, 'three', 'queued');
  await button(editor, 'Interrupt, Rewind Files and Send').waitFor();
  await text.press('Enter');
  await finished(panel, /You said:.*two, again/s);
  expect(await said(panel)).toEqual(['one', expect.stringMatching(/^two, again\s+cart.ts:3-5$/)]);
  expect(box.heard()).toEqual(['one', expect.stringContaining('two, again')]);
  expect(lastBlocks(box, 'text').map((block) => block.text.trim())).toContain(contextBlock(context));
  expect(lastBlocks(box, 'image')).toHaveLength(1);
  expect(await draft(panel)).toBe('queued');

  const hold = await queueBehind(panel, box, 'four', 'a', 'b');
  hold.release();
  await finished(panel, 'You said: a');
  await editButton(/^b$/).click();
  expect(await text.inputValue()).toBe('a\nb');

  // Another window goes back further, which takes the edited message away.
  const { items } = (await panel.call(WatchConversation)).snapshot;
  await panel.call(turns.RewindConversation, { messageId: items.find((item) => item.text === 'four').id });
  await editor.getByText('You began this edit of an earlier message').waitFor();
  await button(editor, 'Move to Message Box').click();
  expect(await draft(panel)).toBe('a\nb');
  expect(await said(panel)).toEqual(['one', expect.stringMatching(/^two, again\s+cart.ts:3-5$/)]);
});

test("a subagent's command shows its output and time, goes to the background, and its turn has a duration", async ({
  box,
  panel,
}) => {
  const asked = await open(panel, { args: ['--allowedTools=Bash'] });
  const waitFor = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
  const touch = (file) => writeFileSync(join(box.project, file), '');
  const command = `printf '\\033[32m%s\\033[0m\\n' $((40 + 2)); ${waitFor('more')}; echo $((50 + 3)); ${waitFor('end')}`;
  const server = bash(`echo port $((8000 + 80)); ${waitFor('stop')}`, { run_in_background: true });
  const agent = tool('Agent', { description: 'Check', prompt: 'Run the check', run_in_background: false });
  box.model.script('Go', server, agent, say('All checked.'));
  box.model.script('Run the check', bash(command, { description: 'Count the items' }), say('Counted.'));
  const log = panel.conversation();
  const output = log.getByRole('group', { name: 'Output so far' });
  const reads = () => asked.filter((request) => request === turns.ReadCommandOutput).length;
  const unfoldAgent = () => log.getByRole('button', { name: /^Agent Check/ }).click();

  await panel.send('Go');
  await expect
    .poll(async () => (await panel.call(WatchConversation)).details.commands.length, { timeout: 20_000 })
    .toBe(2);
  await log.getByRole('button', { name: /background/ }).waitFor();
  expect(reads(), 'no output is on show').toBe(0);
  await unfoldAgent();
  await output.getByText('42', { exact: true }).waitFor();
  await panel.reload();
  await unfoldAgent();
  const row = log.getByRole('button', { name: /^Bash Count the items printf/ });
  expect(parseInt(await row.getByRole('timer').innerText())).toBeGreaterThanOrEqual(3);
  touch('more');
  await output.getByText('42 53').waitFor();
  expect(await log.getByText('Worked for').count()).toBe(0);
  expect(await seriousViolations(panel)).toEqual([]);

  await tabBackTo(panel, button(log, 'Send to background'));
  await panel.page.keyboard.press('Enter');
  await finished(panel, 'All checked.');
  const duration = await log.getByText('Worked for').innerText();
  expect(parseInt(duration.replace('Worked for', ''))).toBeGreaterThanOrEqual(3);
  await log.getByRole('button', { name: /^Bash echo port/ }).click();
  await output.getByText('port 8080').waitFor();
  touch('stop');
  await output.getByText('exited with code 0').waitFor();
  await finished(panel, 'Done.');
  expect(await log.getByText('Worked for').allInnerTexts()).toEqual([duration]);

  const callId = (await panel.call(WatchConversation)).details.commands[0].callId;
  await box.stop(panel.id);
  expect(await panel.call(turns.ReadCommandOutput, { callId })).toBeNull();
  expect((await box.session(panel.id)).status).toBe('exited');
});
