// What a window shows of the night's work.
import { expect, test } from 'vitest';
import { MarkSeen } from '../../../src/protocol/attention';
import { RetryTurn } from '../../../src/protocol/sessions';
import { fakeSupervisor, settled } from '../client/fake-supervisor';
import { openWindow } from './fake-window';
import { session } from './sessions';

const at = Date.now() - 3_600_000;
const ended = (id, about, outcome, text, more = {}) =>
  session({
    id,
    name: id,
    attention: { about, at, told: false },
    lastTurn: { outcome, at, text },
    turn: { startedAt: at - 25 * 60_000, costUsd: 1.5 },
    ...more,
  });
const finished = ended('finished', 'finished', 'done', 'All <b>pass</b>.');
const failed = (id, failure) => ended(id, 'crashed', 'failed', 'No', { failure });

async function windowWith(...sessions) {
  const supervisor = fakeSupervisor({
    'attention/claim': () => true,
    'claude/locate': () => ({ command: 'claude', args: [] }),
  });
  supervisor.publish(...sessions);
  return { supervisor, window: await openWindow() };
}

test('a failure is told with its cause and the next step, and stands in the inbox', async () => {
  const { window } = await windowWith(failed('Night', 'billing'));
  expect(window.notifications).toEqual([
    '“Night” has failed. Billing problem. No. Check your plan or credit, then retry.',
  ]);
  expect(window.rows('belay.inbox')).toMatchObject([{ label: 'Billing problem', description: '1 h · Night · app' }]);
  expect(window.statusBar.text).toBe('$(flame) 1 failed');
});

test('what has piled up comes as one notification', async () => {
  const { window } = await windowWith(finished, failed('a', 'billing'), failed('b', 'refused'));
  expect(window.notifications).toEqual(['2 sessions have failed, 1 session has finished.']);
});

test('the overview has all that is new, most urgent first, and as text', async () => {
  const { window, supervisor } = await windowWith(
    finished,
    session({ id: 'seen', name: 'seen', lastTurn: finished.lastTurn }),
    session({ id: 'waits', name: 'waits', status: 'working', waiting: { for: 'network', until: at } }),
    failed('failed', 'refused'),
    session({ id: 'asks', name: 'asks', status: 'needs_input', prompts: [{ tool: 'Bash', input: { command: 'ls' } }] }),
  );
  await window.run('belay.overview');
  const { html } = window.pages[0].view.webview;
  expect(html.match(/(?<=<h3>)\w+/g)).toEqual(['asks', 'failed', 'waits', 'finished']);
  expect(html).toMatch(/took 25 min · \$1\.50<.*All &#60;b&#62;pass/);

  await window.run('belay.markAllSeen');
  expect(supervisor.paramsOf(MarkSeen).map(({ id }) => id)).toEqual(['finished', 'failed']);
});

test('a turn that ends in an open panel counts as seen only once the user is back', async () => {
  const { window, supervisor } = await windowWith(session({ id: finished.id }));
  await window.run('belay.open', finished.id);
  await window.setActive(false);
  supervisor.publish(finished);
  await settled();
  expect(supervisor.paramsOf(MarkSeen)).toEqual([]);
  await window.setActive(true);
  expect(supervisor.paramsOf(MarkSeen)).toEqual([{ id: finished.id, at }]);
});

test('a sign-in that succeeds continues the turns that were signed out, and no others', async () => {
  const { window, supervisor } = await windowWith(
    failed('a', 'signed_out'),
    failed('b', 'billing'),
    failed('c', 'signed_out'),
  );
  const signIn = async (code) => {
    await window.run('belay.signIn');
    await window.fire('onDidCloseTerminal', Object.assign(window.terminals.at(-1), { exitStatus: { code } }));
    return supervisor.paramsOf(RetryTurn).map(({ id }) => id);
  };
  expect([await signIn(1), await signIn(0)]).toEqual([[], ['a', 'c']]);
});
