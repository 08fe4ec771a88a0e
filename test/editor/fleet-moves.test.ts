// Hand-off between the panel, a terminal and the phone.
import { expect } from 'vitest';
import { bridgeSpawns, linkOfSpawn, playBridge } from '../support/bridges';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { scan } from '../support/editor/qr-code';
import { bash, pauseAt, say } from '../../dev/scripted-model.mjs';

test('conversations move between the panel, a terminal and the phone', async ({ box, editor }) => {
  playBridge(box);
  await editor.open();
  await editor.openView();
  await roundTrip({ box, editor });
  await startAfresh({ box, editor });
  await failedMoveAndMoveAll({ box, editor });
});

/** One conversation goes from the panel to the phone, to a terminal and back. */
async function roundTrip({ box, editor }) {
  const held = pauseAt(1);
  box.model.script('Climb', say('On the way up', held.before));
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
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Idle · Terminal · On the way up');
  await editor.terminalShows('On the way up');
  await editor.submitInTerminal('typed in the terminal');
  await editor.terminalShows('You said: typed in the terminal');
  await box.turnOver(id, 1);
  await box.waitFor(id, ({ status, attention }) => status === 'idle' && !attention);
  await expect.poll(() => editor.descriptionOf('Climb')).toBe('Idle · Terminal · You said: typed in the terminal');
  await editor.screenshot('move-terminal');

  await editor.chooseFromMenu('Climb', 'Continue Here');
  await editor.terminal().waitFor({ state: 'hidden' });
  await editor.conversation().getByText('You said: typed in the terminal').waitFor();
  await editor.send('back again');
  await editor.conversation().getByText('You said: back again').waitFor();
  await editor.screenshot('move-back');
  expect(await box.json('ls')).toMatchObject([{ id, conversationId, kind: 'direct', name: 'Climb' }]);
  expect(await editor.notifications()).toEqual([]);
}

/** A move that fails is told once. Continue All on Phone shows prompts first, and needs no window. */
async function failedMoveAndMoveAll({ box, editor }) {
  playBridge(box, { refuse: "Remote Control isn't enabled for this account." }, {});
  box.model.script('Ask', bash('touch knot'));
  const idle = await box.start('Rest');
  await editor.notification('“Rest” has finished').waitFor();
  const asking = await box.start('Ask');
  await editor.notification('“Ask” needs you').waitFor();
  await editor.clearNotifications();

  await editor.chooseFromMenu('Rest', 'Continue on Phone');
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
  await expect.poll(() => editor.descriptionOf('Ask')).toBe('Needs you · moving to Interactive Session · $ touch knot');

  await editor.quit();
  await box.belay('allow', asking);
  await box.waitFor(asking, ({ link }) => link === linkOfSpawn(3));
}
