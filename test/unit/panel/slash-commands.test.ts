import { expect, test } from 'vitest';
import { GetCatalog, SendMessage } from '../../../src/protocol/direct';
import { RunAction } from '../../../src/protocol/panel';
import { OpenFork } from '../../../src/protocol/panel-turns';
import { RunShellCommand } from '../../../src/protocol/shell';
import { EnterPlanMode, RunBelayCommand } from '../../../src/protocol/slash-commands';
import { PrepareEdit, RewindConversation } from '../../../src/protocol/turns';
import { openPage } from './fake-host';

const IMAGE = { mediaType: 'image/png', data: '' };
const builtin = (name, aliases = []) => ({ name, aliases, description: 'Of claude', builtin: true });
const own = (name) => ({ name, description: 'Mine' });

async function open() {
  const page = await openPage();
  const edits = await import('../../../src/webview/conversation/edits');
  const { answer } = await import('../../../src/webview/slash-commands/state');
  const submit = (text, images = []) => {
    page.draft.set({ text, images });
    page.submitDraft();
  };
  const sent = () => page.outbox.value.map(({ text }) => text);
  return { ...page, ...edits, shown: answer, submit, sent };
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

test('a stopped session is not started for a command that needs nothing of claude', async () => {
  const page = await open();
  const menuFor = async (query) => (await page.offerFor({ sign: '/', query })).completions.map(({ label }) => label);
  const whileLive = menuFor('agents');
  const removed = { ...builtin('agents'), description: '(removed) Ask Claude' };
  await page.answer(GetCatalog, { commands: [own('diff'), removed] });
  expect(await whileLive).toEqual([]);
  await page.offerFor(undefined);

  page.facts.patch({ session: { ...page.facts.value.session, live: false, wakesOnMessage: false } });
  expect(await menuFor('expo')).toEqual(['/export']);
  page.submit('/export');
  expect(await page.answer(RunBelayCommand)).toEqual({ command: 'export' });
  page.submit('/diff');
  await page.pass();
  expect([page.sent(), page.waiting(GetCatalog)]).toEqual([['/diff'], []]);

  void menuFor('deploy');
  page.submit('/status');
  await page.pass();
  expect(page.waiting(GetCatalog)).toHaveLength(2);
});

test('an edit is submitted like a draft, and leaves the message box alone', async () => {
  const page = await open();
  page.draft.patch({ text: 'half written' });
  void page.sendEdit('m', { text: '/plan refactor it', images: [] }, 'edit');
  await page.answer(RewindConversation, []);
  await page.answer(GetCatalog, { commands: [] });
  await page.answer(EnterPlanMode);
  expect(await page.answer(SendMessage)).toMatchObject({ text: 'refactor it' });
  void page.sendEdit('n', { text: '!echo hi', images: [] }, 'edit');
  await page.answer(RewindConversation, []);
  expect(await page.answer(RunShellCommand)).toMatchObject({ command: 'echo hi' });
  expect(page.draft.value.text).toBe('half written');
});

test('a fork does not begin with a command of the panel, but may with the user’s own', async () => {
  const page = await open();
  const errorOf = async (text, commands?) => {
    void page.sendEdit('m', { text, images: [] }, 'fork');
    await (commands ? page.answer(GetCatalog, { commands }) : page.pass());
    return page.progress.value.m.error;
  };
  expect(await errorOf('!ls')).toContain('A fork cannot begin with');
  expect(await errorOf('/plan it', [])).toContain('A fork cannot begin with');
  expect(await errorOf('/plan it', [own('plan')])).toBeUndefined();
  expect(page.waiting(OpenFork)).toHaveLength(1);
});

test('editing a message that never reached the conversation puts it in the message box', async () => {
  const page = await open();
  const item = { kind: 'user', id: 'm', text: 'blocked', images: [IMAGE] };
  page.conversation.patch({ items: new Map([['m', item]]) });
  void page.beginEdit(item, 'edit');
  await page.answer(PrepareEdit, { messageIds: [] });
  expect([page.draft.value, page.outbox.value]).toEqual([{ text: 'blocked', images: [IMAGE] }, []]);
});
