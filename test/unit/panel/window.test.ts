// The window's side of a panel.
import { expect, test } from 'vitest';
import { ageOf } from '../../../src/extension/panel/age';
import { StopTask } from '../../../src/protocol/direct';
import { PageReady } from '../../../src/protocol/panel';
import { ForgetSession } from '../../../src/protocol/sessions';
import { fakeSupervisor, settled } from '../client/fake-supervisor';
import { openWindow } from '../extension/fake-window';
import { session } from '../extension/sessions';

async function openPanel() {
  const supervisor = fakeSupervisor();
  supervisor.publish(session({ id: 'own' }));
  const window = await openWindow();
  await window.run('belay.open', 'own');
  return { supervisor, window, page: window.pages[0] };
}

test('a page can make only its listed requests, with valid parameters, about its own session', async () => {
  const { supervisor, page } = await openPanel();
  await page.ask(PageReady);
  supervisor.asked.length = 0;
  expect((await page.ask(ForgetSession)).message).toBe('A panel may not ask for session/forget.');
  expect((await page.ask(StopTask, { taskId: 1 })).message).toBe('That is not valid for direct/stopTask.');
  await page.ask(StopTask, { id: 'other', taskId: 't' });
  expect(supervisor.asked).toEqual([{ method: StopTask.method, params: { id: 'own', taskId: 't' } }]);
});

test('events wait until the page is ready, and come after the facts', async () => {
  const { window, page } = await openPanel();
  await window.run('belay.find');
  expect(page.posted).toEqual([]);
  await page.ask(PageReady);
  expect(page.posted.map(({ type }) => type)).toEqual(['facts', 'find', 'result']);
});

test('a tab shows that its session needs input, and closes when the session is forgotten', async () => {
  const { supervisor, page } = await openPanel();
  await page.ask(PageReady);
  supervisor.publish(session({ id: 'own', status: 'needs_input' }));
  await settled();
  expect([page.view.title, page.posted.at(-1).facts.session.status]).toEqual(['● Lead', 'needs_input']);
  expect(page.view.dispose).not.toHaveBeenCalled();
  supervisor.publish();
  await settled();
  expect(page.view.dispose).toHaveBeenCalled();
});

test("a past conversation's age is rounded down to its largest unit", () => {
  const ages = [0.9, 59, 60, 2.9 * 1440, 400 * 1440].map((minutes) => ageOf(0, minutes * 60_000));
  expect(ages).toEqual(['just now', '59 minutes ago', '1 hour ago', '2 days ago', '1 year ago']);
});
