import { expect, test } from 'vitest';
import { GetCatalog, SendMessage } from '../../../src/protocol/direct';
import { RunAction } from '../../../src/protocol/panel';
import { EnterPlanMode } from '../../../src/protocol/slash-commands';
import { openPage } from './fake-host';

const IMAGE = { mediaType: 'image/png', data: '' };
const builtin = (name, aliases = []) => ({ name, aliases, description: 'Of claude', builtin: true });
const own = (name) => ({ name, description: 'Mine' });

async function open() {
  const page = await openPage();
  const { runSlashCommand } = await import('../../../src/webview/slash-commands/run');
  const { answer } = await import('../../../src/webview/slash-commands/state');
  const submit = (text, images = []) => {
    page.draft.set({ text, images });
    if (!runSlashCommand(page.draft.value)) page.sendDraft();
  };
  const sent = () => page.outbox.value.map(({ text }) => text);
  return { ...page, shown: answer, submit, sent };
}

test('a message does not overtake /plan, and comes back with it when that fails', async () => {
  const page = await open();
  page.submit('/plan');
  page.submit('delete it all');
  await page.answer(GetCatalog, { commands: [] });
  expect(page.sent()).toEqual([]);
  await page.refuse(EnterPlanMode, 'No');
  expect([page.sent(), page.draft.value.text, page.failure.value]).toEqual([[], '/plan\n\ndelete it all', 'No']);

  page.submit('/plan as drawn', [IMAGE]);
  page.submit('and quickly');
  await page.answer(GetCatalog, { commands: [] });
  await page.answer(EnterPlanMode);
  expect(await page.answer(SendMessage)).toMatchObject({ text: 'as drawn', images: [IMAGE] });
  expect(await page.answer(SendMessage)).toMatchObject({ text: 'and quickly' });
});

test('/resume works when claude cannot start, and leaves images in the box', async () => {
  const page = await open();
  page.submit('/continue', [IMAGE]);
  await page.refuse(GetCatalog, 'The folder is gone');
  expect(page.waiting(RunAction)).toEqual([{ action: 'history' }]);
  expect(page.draft.value).toEqual({ text: '', images: [IMAGE] });
});

test.for([
  ['/theme', [], 'terminal'],
  ['/theme', [builtin('theme')], 'claude'],
  ['/fast', [builtin('fast')], 'terminal'],
  ['/export notes.txt', [], 'terminal'],
  ['/mcp', [builtin('mcp')], 'mcp'],
  ['/mcp', [own('mcp')], 'claude'],
  ['/bashes', [own('tasks')], 'tasks'],
])('%s, when claude lists %j, goes to %s', async ([text, commands, place]) => {
  const page = await open();
  page.submit(text);
  await page.answer(GetCatalog, { commands });
  expect([page.shown.value?.is, page.sent()]).toEqual(place === 'claude' ? [undefined, [text]] : [place, []]);
});

test.for([
  ['rc', '/rc'],
  ['cost', '/cost'],
  ['co', '/color'],
  ['plan', '/plan'],
])('the menu’s first entry for /%s is %s', async ([query, first]) => {
  const page = await openPage();
  const offer = page.offerFor({ sign: '/', query });
  await page.answer(GetCatalog, { commands: [builtin('usage', ['cost']), own('rcfile'), own('a-plan')] });
  expect((await offer).completions[0].label).toBe(first);
});
