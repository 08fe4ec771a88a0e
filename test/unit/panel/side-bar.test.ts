import { expect, test, vi } from 'vitest';
import { GetCatalog, SetModel } from '../../../src/protocol/direct';
import { KeepUnsent, NoteFocus, PageReady, PickModel, RunAction } from '../../../src/protocol/panel';
import { EndIfUnused } from '../../../src/protocol/sessions';
import { fakeSupervisor, settled } from '../client/fake-supervisor';
import { openWindow } from '../extension/fake-window';
import { session } from '../extension/sessions';

const sessions = (fields = {}) => ['a', 'b', 'c'].map((id) => session({ id, name: id, ...fields }));

async function openSideBar(stored = new Map(), answers = {}) {
  const supervisor = fakeSupervisor(answers);
  supervisor.publish(...sessions());
  const window = await openWindow({ stored });
  const run = (name, ...args) => window.run(`belay.${name}`, ...args).then(settled);
  const ended = () =>
    supervisor.asked.flatMap(({ method, params }) => (method === EndIfUnused.method ? params.id : []));
  return { supervisor, window, run, ended, bar: window.showSideBar() };
}

test('a session shows in one place, and only closing it ends an unused one', async () => {
  const { window, run, ended, bar } = await openSideBar();
  await run('open', 'a');
  await run('moveToSideBar', 'a');
  await run('open', 'a');
  expect([window.pages.length, window.pages[0].view.dispose.mock.calls.length, bar.view.title]).toEqual([1, 1, 'a']);
  await run('moveToSideBar', 'b');
  await run('sideBar.moveToTab');
  expect([window.pages.length, bar.view.title, ended()]).toEqual([2, undefined, []]);
  expect(bar.view.webview.html).toContain('Choose a Session');
  await run('moveToSideBar', 'c');
  await run('sideBar.close');
  expect([ended(), window.errors]).toEqual([['c'], []]);
});

test('a late message of the page before does not count for the session that replaced it', async () => {
  const { run, bar } = await openSideBar();
  await run('moveToSideBar', 'a');
  const before = bar.key();
  await run('moveToSideBar', 'b');
  await bar.ask(KeepUnsent, { unsent: { draft: { text: 'For a', images: [] }, outbox: [] } }, before);
  expect(await bar.ask(PageReady)).toMatchObject({ type: 'result', result: undefined });
});

test('the session stays when the view is dragged elsewhere, and commands go to the panel that was used last', async () => {
  const { supervisor, window, run, ended, bar } = await openSideBar();
  await run('moveToSideBar', 'a');
  await run('open', 'b');
  bar.view.dispose();
  const dragged = window.showSideBar();
  await dragged.ask(PageReady);
  await dragged.ask(NoteFocus, { focus: 'page' });
  await run('find');
  expect([dragged.posted.at(-1), ended()]).toEqual([{ type: 'find' }, []]);

  supervisor.publish(...sessions({ status: 'needs_input' }));
  await settled();
  expect([dragged.view.title, dragged.view.badge.value]).toEqual(['● a', 1]);
});

test('a picker gives the focus back to the page that had it, without waiting for the choice to take effect', async () => {
  const { window, run, bar } = await openSideBar(new Map(), {
    [GetCatalog.method]: () => ({ models: [{ value: 'opus', displayName: 'Opus' }] }),
    [SetModel.method]: () => new Promise(() => {}),
  });
  await run('moveToSideBar', 'a');
  window.agreesTo.push('Opus');
  const returnsFocus = async (...request) => {
    window.commands.length = 0;
    await bar.ask(...request);
    return window.commands.includes('belay.sideBar.focus');
  };
  expect(await returnsFocus(PickModel)).toBe(false);
  await bar.ask(NoteFocus, { focus: 'page' });
  expect([await returnsFocus(PickModel), await returnsFocus(RunAction, { action: 'pickMode' })]).toEqual([true, true]);
});

test.for([
  ['a', 'a'],
  ['forgotten', undefined],
])('after a reload, a side bar that had %s shows %s', async ([sessionId, title]) => {
  vi.resetModules();
  const { bar } = await openSideBar(new Map([['sideBar', { sessionId, key: 'k' }]]));
  expect([bar.view.title, bar.key()]).toEqual([title, title && 'k']);
});
