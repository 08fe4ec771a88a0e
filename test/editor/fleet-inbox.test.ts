// "Needs you": every prompt on the machine, in every window.
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { bash, say, tool } from '../../dev/scripted-model.mjs';

const INBOX = 'Needs you';
const QUIET = { settings: { 'belay.notify.needsInput': false, 'belay.notify.finished': false } };
const NEXT_PROMPT = 'ControlOrMeta+Alt+y';

const labels = async (window) => (await window.treeRows(INBOX)).map(({ label }) => label);
const press = (window, label, button) => window.pressOnRow(window.treeRow(label, INBOX), button);

test('three prompts from two windows are in both inboxes, and each answer reaches its agent once', async ({
  box,
  editor,
}) => {
  const far = box.makeFolder('far');
  for (const name of ['a', 'b', 'c']) box.model.script(`Do ${name}`, bash(`echo ${name} >> log`), say(`over ${name}`));
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `$ echo ${name} >> log`);
  const terminal = await box.belay('new', far, '--kind', 'terminal', '--trust', '--permission-mode', 'default');
  await box.waitFor(terminal, 'idle');
  await editor.open(box.project, QUIET);
  await editor.openView();
  await editor.runClaudeHere();
  await editor.send('Do a');
  await editor.prompt('echo a').waitFor();

  const other = await editor.openWindow(far);
  await other.openView();
  await other.treeRow('New session').click();
  await other.terminalShows('❯');
  await other.submitInTerminal('Do b');
  await other.terminalShows('Do you want to proceed?');
  await box.start('Do c');
  for (const window of [editor, other]) {
    await expect.poll(() => labels(window)).toEqual([a, b, c]);
    await expect.poll(() => window.badge()).toBe('3');
  }
  expect(await editor.descriptionOf(b, INBOX)).toMatch(/^(now|\d+ min) · Do b · far$/);
  if (editor.page.url().startsWith('http')) await editor.pane(INBOX).getByText(`on ${hostname()}`).waitFor();
  const leftOf = async (label) => (await other.treeRow(label).locator('.label-name').boundingBox()).x;
  expect(await leftOf('Do a')).toBeGreaterThan(await leftOf('my projé'));
  await other.screenshot('inbox-dark');

  // The key starts in a terminal, which would otherwise keep it.
  await other.page.keyboard.press(NEXT_PROMPT);
  await other.prompt('echo a').waitFor();
  await other.page.keyboard.press(NEXT_PROMPT);
  await other.terminal().and(other.page.locator('.focus')).waitFor();
  await other.page.keyboard.press(NEXT_PROMPT);
  await other.prompt('echo c').waitFor();

  await box.killSupervisor();
  await press(editor, b, 'Allow');
  await other.terminalShows('over b');
  await press(other, c, 'Deny');
  await other.conversation().getByText('over c').waitFor();
  for (const window of [editor, other]) await expect.poll(() => labels(window)).toEqual([a]);
  await press(other, a, 'Allow');
  await editor.conversation().getByText('over a').waitFor();
  for (const window of [editor, other]) {
    await window.pane(INBOX).getByText('Nothing needs you').waitFor();
    await expect.poll(() => window.badge()).toBe('');
    expect(await window.page.getByRole('tab', { name: /waiting for you/ }).count()).toBe(0);
  }
  expect([box.read('log'), box.read(join(far, 'log')), box.model.requests.length]).toEqual(['a\n', 'b\n', 6]);
});

test('Allow is only on a row that shows all it allows; a collision is named', async ({ box, editor }) => {
  const commands = [
    'touch notes.txt',
    'npm run build',
    'touch WWWWWWWW',
    'touch WWWWWWWWWWWWWWWWWW',
    'touch 岩岩岩岩岩岩岩岩岩岩岩岩岩岩岩岩',
    'touch harmless.txt; rm -r build',
  ];
  for (const [index, command] of commands.entries()) box.model.script(`Run ${index}`, bash(command));
  const id = await box.belay('new');
  await editor.open(box.project, { ...QUIET, theme: 'light' });
  await editor.openView();

  const offered = [];
  for (const [index, command] of commands.entries()) {
    await box.belay('send', id, `Run ${index}`);
    const row = editor.treeRow(`$ ${command}`, INBOX);
    await row.hover();
    await row.getByRole('button', { name: 'Deny' }).waitFor();
    const hidden = await row.locator('.label-name').evaluate((label) => {
      const room = label.closest('.monaco-icon-label-container').getBoundingClientRect();
      // An ellipsis takes the place of the last characters.
      return label.getBoundingClientRect().right + 13 - room.right;
    });
    if (await row.getByRole('button', { name: 'Allow' }).count()) {
      offered.push(command);
      expect(hidden, command).toBeLessThanOrEqual(0);
    }
    await editor.pressOnRow(row, 'Deny');
    await box.waitFor(id, 'idle');
  }
  expect(offered).toEqual(commands.slice(0, 3));

  const file_path = join(box.project, 'shared.txt');
  writeFileSync(file_path, 'start');
  for (const content of ['First', 'Second'])
    box.model.script(content, tool('Read', { file_path }), tool('Write', { file_path, content }));
  const first = await box.start('First', '--permission-mode', 'acceptEdits');
  await box.waitFor(first, 'idle');
  await box.start('Second');
  await expect
    .poll(() => editor.descriptionOf('Write shared.txt', INBOX))
    .toMatch(/^Also edited by “First” · .* · Second/);
  await editor.treeRow('Write shared.txt', INBOX).locator('.label-name').click();
  await editor.prompt('Also edited by First').waitFor();
  await editor.screenshot('inbox-collision');
});
