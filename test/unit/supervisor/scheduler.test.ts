import { setImmediate as settle } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Scheduler } from '../../../src/supervisor/policies/scheduler';
import { FakeClock } from './support/clock';

/** Each subject is due at its `at`, in milliseconds from now. */
function schedule(subjects, run, more = {}) {
  const clock = new FakeClock();
  const start = clock.now();
  const job = { dueAt: ({ at }) => (at === undefined ? at : start + at), run: vi.fn(run), ...more };
  const review = new Scheduler(clock).add(() => subjects, job);
  subjects.forEach(review);
  const runsAfter = async (ms) => {
    clock.advance(ms);
    await settle();
    return job.run.mock.calls.length;
  };
  return { clock, review, runsAfter };
}

const done = (subject) => void (subject.at = undefined);

test('jobs run at their times, on one timer', async () => {
  const { clock, runsAfter } = schedule([{ at: 300 }, { at: 100 }, { at: 60_000 }], done);
  expect(clock.timers.size).toBe(1);
  expect([await runsAfter(99), await runsAfter(1), await runsAfter(199), await runsAfter(1)]).toEqual([0, 1, 1, 2]);
});

test("a time that passes during a laptop's sleep is noticed within 5 s", async () => {
  const { clock, runsAfter } = schedule([{ at: 3_600_000 }], done);
  clock.time += 8 * 3_600_000;
  expect([await runsAfter(0), await runsAfter(5_000)]).toEqual([0, 1]);
});

test('a job that is slow for one subject does not run twice for it, and holds up no other', async () => {
  const subjects = [{ at: 0 }, { at: 10 }];
  const { review, runsAfter } = schedule(subjects, () => new Promise(() => {}));
  review(subjects[0]);
  expect([await runsAfter(0), await runsAfter(10), await runsAfter(60_000)]).toEqual([1, 2, 2]);
});

test('a job that fails is logged, and tried again after 5 s', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const { runsAfter } = schedule([{ at: 0 }], () => Promise.reject(new Error('no')));
  await settle();
  expect([await runsAfter(4_999), await runsAfter(1)]).toEqual([1, 2]);
  expect(log).toHaveBeenCalledTimes(2);
});

test('a policy that throws for one subject is logged, and holds up no other', async () => {
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const broken = null;
  const { runsAfter } = schedule([broken, { at: 100 }], done);
  expect(await runsAfter(100)).toBe(1);
  expect(log).toHaveBeenCalledWith('A policy failed:', expect.any(TypeError));
});

test('runs that are due together start as far apart as the job asks', async () => {
  const { runsAfter } = schedule([{ at: 10 }, { at: 10 }, { at: 10 }], done, { apartMs: 2_000 });
  expect([await runsAfter(10), await runsAfter(1_999), await runsAfter(1), await runsAfter(2_000)]).toEqual([
    1, 1, 2, 3,
  ]);
});
