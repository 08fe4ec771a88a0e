import { expect } from 'vitest';
import { until } from '../../../dev/until.mjs';
import { StopSession } from '../../../src/protocol/sessions';
import { tidyTime } from '../../../src/supervisor/policies/retention';
import { listSegments } from '../../../src/system/state/run-files';
import { test } from './support/machine';

const DAY = 24 * 3_600_000;

test('the first round is a minute after the start, then every ten, and at once for new settings', () => {
  const settings = {};
  const rounds = [{ settings }, { settings, at: 70_000 }, { settings: {}, at: 70_000 }];
  expect(rounds.map((last) => tidyTime(1_000, last, settings))).toEqual([61_000, 670_000, 0]);
});

test('after two weeks a stopped session loses its journal; a live one and unfinished work do not', async ({
  machine,
}) => {
  await machine.configure({ autoResume: false });
  const [live, held, stopped] = [await machine.working(), await machine.working(), await machine.working()];
  await machine.call(StopSession, { id: stopped });
  machine.claude(held).endAgent();
  await machine.waitFor(held, 'crashed');
  const hasJournal = (id) => listSegments(machine.claude(id).spec.runFolder).length > 0;
  machine.clock.advance(15 * DAY);
  await until(() => !hasJournal(stopped));
  expect([live, held].map(hasJournal)).toEqual([true, true]);
});
