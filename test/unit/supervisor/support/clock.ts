/** A clock that moves only when a test moves it. Setting `time` moves no timer, as with a real clock. */
export class FakeClock {
  /** It starts at the real time, which the system stamps on files. */
  time = Date.now();
  timers = new Set<{ leftMs: number; expire: () => void }>();

  now = () => this.time;

  after = (ms, expire) => {
    const timer = { leftMs: ms, expire };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  };

  /** Jumps ahead, and then fires the timers that have run out. */
  advance(ms) {
    this.time += ms;
    for (const timer of this.timers) timer.leftMs -= ms;
    for (const timer of [...this.timers].sort((a, b) => a.leftMs - b.leftMs)) {
      if (timer.leftMs <= 0 && this.timers.delete(timer)) timer.expire();
    }
  }
}
