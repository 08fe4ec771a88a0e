// Runs first in a Belay process whose test has a clock: `Date.now` and the timers run ahead by what `folder/offset` says.
// clock.ts is the other end, and defines `folder` and `STEP_MS`.
/* global folder, STEP_MS */
const fs = require('node:fs');
const real = { now: Date.now, setTimeout, clearTimeout };
const readOffset = () => Number(fs.readFileSync(`${folder}/offset`, 'utf8'));
const pending = new Set();
let offset = 0;

class Timer {
  keepsAlive = true;

  constructor(callback, ms, repeats) {
    Object.assign(this, { callback, ms: Math.max(1, ms || 0), repeats }).refresh();
  }

  refresh() {
    this.due = Date.now() + this.ms;
    pending.add(this);
    return this.arm();
  }

  arm() {
    real.clearTimeout(this.handle);
    this.handle = real.setTimeout(() => this.fire(), this.due - Date.now());
    return this.keepsAlive ? this : this.unref();
  }

  unref() {
    this.keepsAlive = false;
    this.handle.unref();
    return this;
  }

  fire() {
    if (this.repeats) this.refresh();
    else clearTimeout(this);
    this.callback();
  }
}

Date.now = () => real.now() + offset;
globalThis.setTimeout = (callback, ms, ...args) => new Timer(() => callback(...args), ms, false);
globalThis.setInterval = (callback, ms, ...args) => new Timer(() => callback(...args), ms, true);
globalThis.clearTimeout = globalThis.clearInterval = (timer) => {
  pending.delete(timer);
  real.clearTimeout(timer?.handle);
};
require('node:timers/promises').setTimeout = (ms, value, options) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, value);
    if (options?.ref === false) timer.unref();
  });

/** The process is awake for the last step only. Time before that has jumped, as it does over a laptop's sleep. */
function catchUp() {
  const target = readOffset();
  offset = Math.max(offset, target - STEP_MS);
  for (const end = real.now() + target; ;) {
    const [next] = [...pending].sort((a, b) => a.due - b.due);
    if (!next || next.due > end) break;
    offset = Math.max(offset, next.due - real.now());
    next.fire();
  }
  offset = target;
  for (const timer of pending) timer.arm();
  fs.writeFileSync(`${folder}/${process.pid}`, String(offset));
}

fs.watch(folder, { persistent: false }, (_, name) => name === 'offset' && catchUp());
catchUp();
