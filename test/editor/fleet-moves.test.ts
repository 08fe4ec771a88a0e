// Hand-off between the panel, a terminal and the phone.
import { join } from 'node:path';
import { expect } from 'vitest';
import { bridgeSpawns, linkOfSpawn, playBridge } from '../support/bridges';
import { test } from '../support/editor/fixtures';
import { scan } from '../support/editor/qr-code';
import { bash, pauseAt, say } from '../../dev/scripted-model.mjs';

test('one conversation goes from the panel to the phone, to a terminal and back', async ({ box, editor }) => {
  playBridge(box);
  const held = pauseAt(1);
  box.model.script('Climb', say('On the way up', held.before));
  await editor.open();
  await editor.openView();
  await editor.runClaudeHere();
  await editor.send('Climb');
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Working');
  const [{ id, conversationId }] = await box.json('ls');

  await editor.chooseFromMenu('Climb', 'Continue on Phone');
  await editor.dialog().waitFor();
  await editor.screenshot('move-when');
  await editor.answerDialog('When the Turn Ends');
  await editor.answerDialog('Trust and Continue');
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Working · moving to Interactive Session');
  held.release();
  await expect.poll(() => scan(editor)).toBe(linkOfSpawn(1));
  await editor.terminalShows('On the way up');
  await editor.screenshot('move-phone');

  await editor.chooseFromMenu('Climb', 'Continue in Terminal');
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Idle · Terminal');
  await editor.terminalShows('On the way up');
  await editor.submitInTerminal('typed in the terminal');
  await editor.terminalShows('You said: typed in the terminal');
  await box.turnOver(id, 1);
  await box.waitFor(id, ({ status, attention }) => status === 'idle' && !attention);
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Idle · Terminal');
  await editor.screenshot('move-terminal');

  await editor.chooseFromMenu('Climb', 'Continue Here');
  await editor.terminal().waitFor({ state: 'hidden' });
  await editor.conversation().getByText('You said: typed in the terminal').waitFor();
  await editor.send('back again');
  await editor.conversation().getByText('You said: back again').waitFor();
  await editor.screenshot('move-back');
  expect(await box.json('ls')).toMatchObject([{ id, conversationId, kind: 'direct', name: 'Climb' }]);
  expect(await editor.notifications()).toEqual([]);
});

test('signed out, Continue on Phone moves nothing; a terminal first asks about tasks and trust', async ({
  box,
  editor,
}) => {
  const id = await box.start('Stay');
  const { pid } = await box.waitFor(id, 'idle');
  await editor.open(box.project, { env: { ANTHROPIC_AUTH_TOKEN: undefined }, theme: 'light' });
  await editor.openView();
  await editor.chooseFromMenu('Stay', 'Continue on Phone');
  await editor.notification('stays where it is').getByRole('button', { name: 'Sign In' }).waitFor();
  await editor.screenshot('move-signed-out');
  expect(await box.session(id)).toMatchObject({ kind: 'direct', status: 'idle', pid, movingTo: null });

  box.model.script('Serve', bash('sleep 600', { run_in_background: true, description: 'Dev server' }));
  await box.turn(id, 'Serve');
  await editor.chooseFromMenu('Stay', 'Continue in Terminal');
  await editor.dialog().getByText('Stay: Dev server').waitFor();
  await editor.screenshot('move-tasks');
  await editor.answerDialog('Move Anyway');
  await editor.dialog().getByText('Let Claude Code trust this folder?').waitFor();
  await editor.screenshot('move-trust');
  expect(await box.session(id)).toMatchObject({ kind: 'direct', pid, movingTo: null });
  await editor.answerDialog('Trust and Continue');
  await editor.terminalShows('Done.');
  expect(JSON.parse(box.read(join(box.home, '.claude.json'))).remoteDialogSeen).toBeUndefined();
});

test('a move that fails is told once; Continue All on Phone shows prompts first, and needs no window', async ({
  box,
  editor,
}) => {
  playBridge(box, { refuse: "Remote Control isn't enabled for this account." }, {});
  box.model.script('Ask', bash('touch knot'));
  const idle = await box.start('Rest');
  await box.waitFor(idle, 'idle');
  const asking = await box.start('Ask');
  await box.waitFor(asking, 'needs_input');
  await editor.open(box.project, { settings: { 'belay.notify.needsInput': false, 'belay.notify.finished': false } });
  await editor.openView();

  await editor.chooseFromMenu('Rest', 'Continue on Phone');
  await editor.answerDialog('Trust and Continue');
  await editor.notification('back where it was').waitFor();
  expect(await box.waitFor(idle, 'idle')).toMatchObject({ kind: 'direct' });
  expect(await editor.notifications()).toEqual([expect.stringContaining('not enabled for this account')]);

  await editor.runCommand('Belay: Continue All on Phone');
  await editor.dialog().getByText('1 prompt still needs an answer.').waitFor();
  await editor.screenshot('move-all');
  expect(bridgeSpawns(box)).toHaveLength(1);
  await editor.answerDialog('Move Each When It Is Done');
  await editor.notification('2 sessions will be in the Claude app').waitFor();
  await box.waitFor(idle, ({ link }) => link === linkOfSpawn(2));
  await expect.poll(() => editor.descriptionOf('Ask')).toBe('Needs you · moving to Interactive Session');

  await editor.quit();
  await box.belay('allow', asking);
  await box.waitFor(asking, ({ link }) => link === linkOfSpawn(3));
});
