import { expect, test } from 'vitest';
import { expired } from '../../src/supervisor/policies/retention';

const DAY_MS = 86_400_000;

test('what is too old goes, and then the oldest until the rest fits', () => {
  const items = [3, 1, 20, 2].map((days) => ({ days, writtenAt: -days * DAY_MS, bytes: 1024 * 1024 }));
  const going = (keepDays, keepMegabytes) => expired(items, { keepDays, keepMegabytes }, 0).map(({ days }) => days);
  expect(going(30, 4)).toEqual([]);
  expect(going(14, 4)).toEqual([20]);
  expect(going(30, 2.5)).toEqual([3, 20]);
  expect(going(0, 4)).toEqual([1, 2, 3, 20]);
});
