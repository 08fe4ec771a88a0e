// Two windows on one machine: each sees every session and every prompt.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { bash, say } from '../../dev/scripted-model.mjs';

const INBOX = 'Needs you';
const QUIET = { settings: { 'belay.notify.needsInput': false, 'belay.notify.finished': false } };
const NEXT_PROMPT = 'ControlOrMeta+Alt+y';

const labels = async (window) => (await window.treeRows(INBOX)).map(({ label }) => label);
const press = (window, label, button) => window.pressOnRow(window.treeRow(label, INBOX), button);

test('two windows share their sessions and their prompts, and each prompt gets one answer', async ({ box, editor }) => {
  const other = await openFarFolder({ box, editor });
  await startAfresh({ box, editor });
  await threePrompts({ box, editor, other });
  await twoAnswersAtOnce({ box, editor, other });
});

/** Opens the editor. Another folder's session is in sight, and Open Folder goes there. Gives the new window. */
async function openFarFolder({ box, editor }) {
  const id = await box.belay('new', box.makeFolder('home/far away'), '--name', '$(bug) <b>Far</b>');
  await box.waitFor(id, 'idle');
  await box.waitFor(await box.belay('new', box.makeFolder(join(relative(box.root, box.project), 'lib'))), 'idle');
  // Until its view is opened, a window looks for sessions only when it starts or gains the focus.
  await editor.open(box.project, QUIET);

  await editor.statusItem().click();
  await expect
    .poll(() => editor.outline())
    .toEqual(['my projé', '  New session (Idle · lib)', 'far away (~)', '  $(bug) <b>Far</b> (Idle)']);
  await editor.screenshot('tree-light');
  const menu = await editor.menuOf('my projé');
  expect(menu).toContain('Run Claude here');
  expect(menu).not.toContain('Open Folder');

  const there = await editor.windowOpenedBy(() => editor.chooseFromMenu('far away', 'Open Folder'));
  await there.openView();
  await expect
    .poll(() => there.outline())
    .toEqual(['far away', '  $(bug) <b>Far</b> (Idle)', expect.stringMatching(/^lib /), '  New session (Idle)']);
  return there;
}

/** Three prompts from two windows are in both inboxes, and each answer reaches its agent once. */
async function threePrompts({ box, editor, other }) {
  const far = box.makeFolder('home/far away');
  for (const name of ['a', 'b', 'c']) box.model.script(`Do ${name}`, bash(`echo ${name} >> log`), say(`over ${name}`));
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `$ echo ${name} >> log`);
  const terminal = await box.belay('new', far, '--kind', 'terminal', '--trust', '--permission-mode', 'default');
  await box.waitFor(terminal, 'idle');
  await editor.runClaudeHere();
  await editor.send('Do a');
  await editor.prompt('echo a').waitFor();

  await other.treeRow('New session').click();
  await other.terminalShows('❯');
  await other.submitInTerminal('Do b');
  await box.waitFor(terminal, 'needs_input');
  await other.terminalShows('Do you want to proceed?');
  await box.start('Do c');
  for (const window of [editor, other]) {
    await expect.poll(() => labels(window)).toEqual([a, b, c]);
    await expect.poll(() => window.badge()).toBe('3');
  }
  expect(await editor.descriptionOf(b, INBOX)).toMatch(/^(now|\d+ min) · Do b · far away$/);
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
}

/** Two windows answer one prompt at once, and claude gets one answer. */
async function twoAnswersAtOnce({ box, editor, other }) {
  box.model.script('Race', bash('touch won'), say('over the race'));
  const id = await box.start('Race');
  for (const window of [editor, other]) {
    await window.treeRow('Race').click();
    await window.prompt('touch won').waitFor();
  }

  // While the supervisor is frozen, neither window can learn of the other's answer.
  const supervisor = await box.json('status');
  process.kill(supervisor.pid, 'SIGSTOP');
  await editor.answerPrompt('touch won', 'Allow');
  await other.answerPrompt('touch won', 'Deny');
  process.kill(supervisor.pid, 'SIGCONT');

  for (const window of [editor, other]) {
    await window.conversation().getByText('over the race').waitFor();
    await window.prompt('touch won').waitFor({ state: 'detached' });
  }
  // claude would ignore a second answer, so count those that were written to it.
  const answers = box
    .journal(id)
    .filter(({ kind }) => kind === 'in')
    .map(({ data }) => JSON.parse(data))
    .filter(({ type }) => type === 'control_response')
    .map(({ response }) => response.response.behavior);
  expect(answers).toEqual([existsSync(join(box.project, 'won')) ? 'allow' : 'deny']);
}
