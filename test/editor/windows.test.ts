// Two windows on one machine: each sees every session and every prompt, and one is told the news.
import { existsSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from 'vitest';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { keyOf } from '../support/editor/keys';
import { bash, pauseAt, say, tool } from '../../dev/scripted-model.mjs';

const INBOX = 'Needs you';
const NEXT_PROMPT = keyOf('nextPrompt');

const labels = async (window) => (await window.treeRows(INBOX)).map(({ label }) => label);
const press = (window, label, button) => window.pressOnRow(window.treeRow(label, INBOX), button);

test('two windows share their sessions, and each piece of news and each answer goes once', async ({ box, editor }) => {
  const other = await openFarFolder({ box, editor });
  await startAfresh({ box, editor });
  await toldOnce({ box, editor, other });
  await startAfresh({ box, editor });
  await promptsInTurn({ box, editor });
  editor.configure({ 'belay.notify.needsInput': false, 'belay.notify.finished': false });
  // In code-server, a window can miss a change to the user's settings file, so both read it anew.
  await Promise.all([editor.reload(), other.reload()]);
  await startAfresh({ box, editor });
  await other.setFocused(true);
  await threePrompts({ box, editor, other });
  await doubleClicks({ box, editor, other });
  await twoAnswersAtOnce({ box, editor, other });
});

/** Opens the editor. Another folder's session is in sight, and Open Folder goes there. Gives the new window. */
async function openFarFolder({ box, editor }) {
  const id = await box.belay('new', box.makeFolder('home/far away'), '--name', '$(bug) <b>Far</b>');
  await box.waitFor(id, 'idle');
  await box.waitFor(await box.belay('new', box.makeFolder(join(relative(box.root, box.project), 'lib'))), 'idle');
  // Until its view is opened, a window looks for sessions only when it starts or gains the focus.
  await editor.open();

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

/** News is told once, in the focused window or the next, and never of a session in sight. */
async function toldOnce({ box, editor, other }) {
  box.model.script('Ask', bash('touch knot'));
  const id = await box.belay('new', '--name', 'Lead');
  const told = (about) => box.waitFor(id, ({ attention }) => attention?.about === about && attention.told);
  const windows = [editor, other];
  for (const window of windows) await window.treeRow('Lead').waitFor();
  const expectTold = async (...expected) => {
    await expect.poll(async () => [await editor.notifications(), await other.notifications()]).toEqual(expected);
    for (const window of windows) await window.clearNotifications();
  };

  // Both believe that they have the focus, as two computers on one remote machine would.
  await box.belay('send', id, 'Ask');
  await told('needs_input');
  await expect
    .poll(async () => [...(await editor.notifications()), ...(await other.notifications())])
    .toEqual(['“Lead” needs you: $ touch knot']);
  for (const window of windows) {
    await window.setFocused(false);
    await window.clearNotifications();
  }

  await box.belay('allow', id);
  for (const window of windows) await expect.poll(() => window.descriptionOf('Lead')).toBe('Finished · Done.');
  expect((await box.session(id)).attention.told).toBe(false);
  await other.setFocused(true);
  await other.notification('has finished').waitFor();
  await other.screenshot('notification-finished');
  await other.setFocused(false);
  await editor.setFocused(true);
  await expectTold([], ['“Lead” has finished.']);

  await editor.reload();
  await expect.poll(() => editor.descriptionOf('Lead')).toBe('Finished · Done.');
  await editor.treeRow('Lead').click();
  for (const window of windows) await expect.poll(() => window.descriptionOf('Lead')).toBe('Idle · Done.');

  await editor.send('Ask');
  await told('needs_input');
  await editor.answerPrompt('touch knot', 'Allow');
  await box.waitFor(id, ({ status, attention }) => status === 'idle' && !attention);
  await expectTold([], []);

  await editor.runCommand('View: Close All Editors');
  await editor.tab('Lead').waitFor({ state: 'detached' });
  process.kill((await box.session(id)).pid, 'SIGKILL');
  await told('crashed');
  await expectTold([expect.stringMatching(/^“Lead” has stopped unexpectedly\. .*SIGKILL/)], []);
}

/** A prompt that was behind another is told when its turn comes, and each kind of news can be silenced. */
async function promptsInTurn({ box, editor }) {
  const outside = ['one', 'two'].map((name) => join(box.makeFolder('outside'), name));
  for (const path of outside) writeFileSync(path, '');
  const [one, two] = outside.map((file_path) => tool('Read', { file_path }));
  const held = pauseAt(1);
  box.model.script('Read', [one, say('and then the other', held.before), two]);
  const id = await box.belay('new', '--name', '[Lead](command:x)');

  await box.belay('send', id, 'Read');
  await editor.notification(outside[0]).waitFor();
  expect(await editor.notification(outside[0]).locator('.notification-list-item-message a').count()).toBe(0);
  held.release();
  const { prompts } = await box.waitFor(id, (session) => session.prompts.length === 2);
  await expect.poll(() => editor.badge()).toBe('2');
  await editor.screenshot('notification-prompt');
  expect(await editor.notifications()).toHaveLength(1);
  await box.belay('allow', id, prompts[0].id);
  await editor.notification(outside[1]).waitFor();

  await box.belay('allow', id);
  await editor.notification('has finished').getByRole('button', { name: 'Don’t Show Again' }).click();
  await expect.poll(() => box.read(join(editor.profile.userData, 'User/settings.json'))).toContain('notify.finished');
  await editor.clearNotifications();
  const { at } = (await box.session(id)).attention;
  await box.belay('send', id, 'Again');
  await box.waitFor(id, ({ attention }) => attention?.at > at && attention.told);
  expect(await editor.notifications()).toEqual([]);

  box.model.script('Ask', bash('touch knot'));
  await box.belay('send', id, 'Ask');
  await editor.notification('touch knot').waitFor();
  await box.belay('allow', id);
  await expect.poll(() => editor.badge()).toBe('');
  await editor.showNotifications();
  await Promise.all([
    editor.page.locator('.part.statusbar').getByText('answered already').waitFor(),
    editor.page.locator('.notifications-center').getByRole('button', { name: 'Open' }).click(),
  ]);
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
  await expect.poll(() => labels(other)).toEqual([a, c]);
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

/** A double click on Allow, slow or quick, answers one prompt and opens nothing. */
async function doubleClicks({ box, editor, other }) {
  const names = ['x', 'y', 'z'];
  for (const name of names) {
    box.model.script(`Do ${name}`, bash(`touch ${name}`));
    await box.waitFor(await box.start(`Do ${name}`), 'needs_input');
  }
  const rows = names.map((name) => `$ touch ${name}`);
  await expect.poll(() => labels(editor)).toEqual(rows);
  const { mouse } = editor.page;
  for (const [index, apartMs] of [500, 60].entries()) {
    const allow = editor.treeRow(rows[index], INBOX).getByRole('button', { name: 'Allow', disabled: false });
    await editor.treeRow(rows[index], INBOX).hover();
    await allow.hover();
    // The pause is the gesture itself. Nothing waits for the page, which could stretch it on a busy machine.
    const click = () => Promise.all([mouse.down(), mouse.up()]);
    await Promise.all([click(), setTimeout(apartMs).then(click)]);
    await editor.screenshot(`inbox-double-click-${apartMs}`);
    await expect.poll(() => labels(editor)).toEqual(rows.slice(index + 1));
  }
  await press(editor, rows[2], 'Deny');
  await expect.poll(async () => (await box.json('ls')).every(({ status }) => status === 'idle')).toBe(true);
  expect(names.map((name) => existsSync(join(box.project, name)))).toEqual([true, true, false]);
  expect([await editor.notifications(), await other.notifications()]).toEqual([[], []]);
  expect(await editor.tab(/Do [xyz]/).count()).toBe(0);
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
