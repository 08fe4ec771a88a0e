import type { Clock } from '../../system/timing';

/** Timers stand still while a laptop sleeps, so due times are compared with the clock at least this often. */
const TICK_MS = 5_000;
const RETRY_MS = 5_000;

/** Something that is done to a subject, such as a session, whenever a policy says that it is due. */
export interface Job<Subject> {
  /** Undefined for never, as things stand. */
  dueAt(subject: Subject, now: number): number | undefined;
  run(subject: Subject): Promise<unknown> | undefined;
  /** If set, a run keeps other subjects waiting until it is done, but no longer than this. */
  spacingMs?: number;
  /** If set, runs start at least this far apart, however soon each is done. */
  apartMs?: number;
}

/** Applies all policies, with one timer. It keeps no due times: it asks again after each change, run and tick. */
export class Scheduler {
  private readonly reviews: (() => void)[] = [];
  private timer: { at: number; cancel: () => void } | undefined;

  constructor(private readonly clock: Clock) {
    this.wakeBy(clock.now() + TICK_MS);
  }

  /** Returns the function to call when a subject has changed. A job never runs twice at once for one subject. */
  add<Subject>(subjects: () => Subject[], job: Job<Subject>): (subject: Subject) => void {
    const startTimes = new Map<Subject, number>();
    let lastStart = -Infinity;
    const reviewAll = (): void => subjects().forEach(review);
    const review = (subject: Subject): void => {
      const now = this.clock.now();
      const dueAt = startTimes.has(subject) ? undefined : dueTime(job, subject, now);
      if (dueAt === undefined) return;
      const afterRunning = job.spacingMs ? Math.max(...startTimes.values()) + job.spacingMs : -Infinity;
      // A start in the future means that the clock was set back.
      const at = Math.max(dueAt, afterRunning, lastStart > now ? -Infinity : lastStart + (job.apartMs ?? 0));
      if (at > now) return this.wakeBy(at);
      startTimes.set(subject, (lastStart = now));
      void this.attempt(() => job.run(subject)).then(() => {
        startTimes.delete(subject);
        reviewAll();
      });
    };
    this.reviews.push(reviewAll);
    return review;
  }

  /** Call it when something has changed that all subjects depend on, such as the settings. */
  reviewAll(): void {
    for (const review of this.reviews) review();
  }

  /** A job that has failed is still due, and would otherwise run again at once. */
  private async attempt(run: () => Promise<unknown> | undefined): Promise<void> {
    try {
      await run();
    } catch (error) {
      console.error('A scheduled job failed:', error);
      await new Promise<void>((resolve) => this.clock.after(RETRY_MS, resolve));
    }
  }

  private wakeBy(at: number): void {
    if (this.timer && this.timer.at <= at) return;
    this.timer?.cancel();
    const cancel = this.clock.after(at - this.clock.now(), () => {
      this.timer = undefined;
      this.wakeBy(this.clock.now() + TICK_MS);
      this.reviewAll();
    });
    this.timer = { at, cancel };
  }
}

/** A fault in one subject's policy must not stop the jobs of the others. */
function dueTime<Subject>(job: Job<Subject>, subject: Subject, now: number): number | undefined {
  try {
    return job.dueAt(subject, now);
  } catch (error) {
    console.error('A policy failed:', error);
    return undefined;
  }
}
