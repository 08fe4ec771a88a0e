import { expect } from 'vitest';
import { ClaimNotification, MarkSeen } from '../../../src/protocol/attention';
import { newsOf } from '../../../src/supervisor/policies/attention';
import { test } from './support/machine';

const live = (activity, record = {}) => ({ ended: false, activity: { status: 'idle', ...activity }, record });
const ended = (status, next, deaths, more = {}) => ({
  ended: true,
  record: { kind: 'terminal', deaths, outcome: { status, at: 9, next: { is: next } }, ...more },
});
const CRASH = { about: 'crashed', at: 9 };

test.for([
  ['a finished turn', live({ finishedAt: 5 }), { about: 'finished', at: 5 }],
  ['a turn that slow hooks kept going', live({ finishedAt: 5, statusSince: 7 }), { about: 'finished', at: 7 }],
  ['a turn that is on record', live({ finishedAt: 5 }, { news: { at: 5 } }), undefined],
  ['a turn with another behind it', live({ finishedAt: 5, status: 'working' }), undefined],
  ['a crash', ended('crashed', 'restart', 1), CRASH],
  ['a crash that is on record', ended('crashed', 'restart', 1, { news: CRASH }), undefined],
  ['a second crash in a row', ended('crashed', 'restart', 2), undefined],
  ['the crash after which Belay gives up', ended('crashed', 'held', 3), CRASH],
  ['a start that failed at once', ended('error', 'nothing', 0), undefined],
  ['a restart that failed', ended('error', 'held', 1), CRASH],
  ['a move that failed', ended('crashed', 'nothing', 0, { move: { to: 'terminal' } }), undefined],
  ['a stop', ended('exited', 'nothing', 0), undefined],
  ['sleep', ended('asleep', 'message', 0), undefined],
])('the news of %s', ([, facts, news]) => expect(newsOf(facts)).toEqual(news));

test('news is told once and stays until it is seen, across supervisors', async ({ machine }) => {
  const id = await machine.used();
  const { at } = (await machine.session(id)).attention;
  expect(await machine.call(ClaimNotification, { id, at })).toBe(true);
  await machine.boot();
  expect((await machine.session(id)).attention).toEqual({ about: 'finished', at, told: true });
  expect(await machine.call(ClaimNotification, { id, at })).toBe(false);
  await machine.call(MarkSeen, { id, at });
  await machine.boot();
  expect((await machine.session(id)).attention).toBeNull();
});
