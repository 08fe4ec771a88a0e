// What a session keeps besides its conversation: its effort and its title. And what its panel may ask while it is stopped.
import { expect } from 'vitest';
import { pauseAt, say, tool } from '../../dev/scripted-model.mjs';
import { GetCatalog, RewindFiles, SendMessage, StopTask, SuggestFiles } from '../../src/protocol/direct';
import { SetEffort } from '../../src/protocol/effort';
import { until } from '../../dev/until.mjs';
import { test } from '../support/fixtures';
import { put } from '../support/panel/steps';
import { view } from '../support/screen';

test('effort, from the menu or from /effort, outlasts a resume', async ({ box }) => {
  const id = await box.create();
  const effortSent = async () => (await box.turn(id, 'Go'), box.model.requests.at(-1).output_config.effort);
  const usual = await effortSent();
  await box.call(SetEffort, { id, effort: 'low' });
  expect(await effortSent()).toBe('low');
  await box.turn(id, '/effort max');
  await box.turn(id, '/effort bogus');
  await box.killSupervisor();
  expect((await box.restart(id)).effort).toBe('max');
  expect(await effortSent()).toBe('max');
  await box.call(SetEffort, { id, effort: 'auto' });
  expect((await box.restart(id)).effort).toBeUndefined();
  expect(await effortSent()).toBe(usual);
});

test('a session gets a title after its first turn, unless the user has named it', async ({ box }) => {
  const asked = [];
  box.model.aside = ({ messages }) => (asked.push(JSON.stringify(messages)), say('{"title":"Cart\\ntotal"}'));
  const named = await box.create({ name: 'Mine' });
  await box.turn(named, 'Mend the checkout page');
  const id = await box.start('Please mend the total of the cart');
  const { conversationId } = await box.waitFor(id, ({ name }) => name === 'Cart total');
  expect(asked).toEqual([expect.stringContaining('total of the cart')]);
  expect((await box.session(named)).name).toBe('Mine');

  await until(() => box.transcript(conversationId).includes('ai-title'));
  await box.belay('forget', id);
  expect((await box.session(await box.create({ resume: conversationId }))).name).toBe('Cart total');
});

test('a stopped session starts to answer its panel, and begins no turn', async ({ box }) => {
  put(box, 'cart.ts', '');
  box.model.script('Write', tool('Write', { file_path: `${box.project}/new.ts`, content: 'x' }));
  const id = await box.create({ permissionMode: 'acceptEdits' });
  const messageId = crypto.randomUUID();
  await box.call(SendMessage, { id, messageId, text: 'Write' });
  await box.waitFor(id, 'idle');
  const whenStopped = async (request, params) => (await box.stop(id), box.call(request, { id, ...params }));

  expect((await whenStopped(GetCatalog, {})).models).not.toEqual([]);
  expect(await whenStopped(SuggestFiles, { query: 'cart' })).toContain('cart.ts');
  expect((await whenStopped(RewindFiles, { messageId, dryRun: true })).filesChanged).toHaveLength(1);
  expect(box.model.requests).toHaveLength(2);
  await whenStopped(StopTask, { taskId: 'none' });
  expect((await box.session(id)).status).toBe('exited');
});

test('a terminal gets its title though that comes late, and an effort chosen there is kept', async ({ box }) => {
  const title = pauseAt(0);
  box.model.aside = () => say('{"title":"Cart total"}', title.before);
  const id = await box.create();
  await box.call(SetEffort, { id, effort: 'low' });
  await box.belay('move', id, '--to', 'terminal', '--trust');
  const screen = await view(box, id);
  await screen.submit('/effort high');
  await screen.shows('effort level to high');
  await screen.submit('Please mend the total of the cart');
  await box.waitFor(id, ({ lastTurn, effort }) => lastTurn && effort === 'high');
  title.release();
  await box.waitFor(id, ({ name }) => name === 'Cart total');
});
