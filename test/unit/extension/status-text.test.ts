import { expect, test } from 'vitest';
import { statusText } from '../../../src/extension/status-bar/text';
import { session } from './sessions';

const waiting = session({ status: 'needs_input' });
const ready = session({ kind: 'server', status: 'ready', link: 'x' });
const starting = session({ kind: 'interactive', status: 'starting' });
const returning = session({ kind: 'server', status: 'crashed', live: false, restartAt: 1 });
const stopped = session({ kind: 'server', status: 'exited', live: false });

test.for([
  [undefined, [stopped]],
  ['Belay: 1 running', [session(), stopped]],
  ['Belay: 2 running, 2 need you, 1 bridge ready', [waiting, waiting, ready], 'warning'],
  ['Belay: 1 of 2 bridges ready', [ready, returning]],
  ['Belay: 1 bridge starting', [starting]],
  ['Belay: 1 bridge down', [returning]],
])('the status bar says %s', ([spoken, sessions, alarm]) => {
  const status = statusText({ is: 'connected' }, sessions);
  expect([status?.spoken, status?.alarm]).toEqual([spoken, alarm]);
});

test('counts that may be out of date give way to the state of the link', () => {
  expect(statusText({ is: 'reconnecting' }, [waiting]).text).toBe('$(sync~spin) Belay: reconnecting');
  expect(statusText({ is: 'failed', error: 'Why' }, [waiting])).toMatchObject({ spoken: 'Why', alarm: 'error' });
});
