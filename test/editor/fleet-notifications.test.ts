// Who is told what, and where.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { bash, pauseAt, say, tool } from '../../dev/scripted-model.mjs';

test('news is told once, in the right window, unless it is silenced', async ({ box, editor }) => {
  await editor.open();
  await toldOnce({ box, editor });
  await startAfresh({ box, editor });
  await promptsInTurn({ box, editor });
});

/** News is told once, in the focused window or the next, and never of a session in sight. */
async function toldOnce({ box, editor }) {
  box.model.script('Ask', bash('touch knot'));
  const id = await box.belay('new', '--name', 'Lead');
  const told = (about) => box.waitFor(id, ({ attention }) => attention?.about === about && attention.told);
  const other = await editor.openWindow(box.makeFolder('far'));
  const windows = [editor, other];
  for (const window of windows) {
    await window.openView();
    await window.treeRow('Lead').waitFor();
  }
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
