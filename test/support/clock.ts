// Lets a test move the time of a box's supervisors, keepers and commands forward. Real time goes on passing as well,
// and `claude` and the test's own process keep the real time: after a move, a notice sorts behind later messages.
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, signal } from '../../dev/cleanup.mjs';
import { until } from '../../dev/until.mjs';
import type { Box } from './box';
import { prependTo } from './crashes';

/** Well below the gap between a poll's answer and its deadline, so a process that runs never seems silent. */
const STEP_MS = 1_000;

export class Clock {
  private offset = 0;
  private readonly folder: string;
  private readonly frozen = new Set<number>();

  /** Make it before the box's first command. */
  constructor(private readonly box: Box) {
    this.folder = box.makeFolder('clock');
    writeFileSync(join(this.folder, 'offset'), '0');
    const prelude = readFileSync(join(import.meta.dirname, 'clock-prelude.cjs'), 'utf8');
    const code = `const folder = ${JSON.stringify(this.folder)}, STEP_MS = ${STEP_MS};\n${prelude}`;
    for (const bundle of ['supervisor.js', 'keeper.js', 'cli.js']) prependTo(box, bundle, code);
  }

  /** Jumps ahead. Timers fire, but no deadline passes, since Belay's deadlines count only time awake. */
  async skip(ms: number) {
    const draft = join(this.folder, 'draft');
    writeFileSync(draft, String((this.offset += ms)));
    renameSync(draft, join(this.folder, 'offset'));
    await until(() => this.pids().every((pid) => this.frozen.has(pid) || this.offsetOf(pid) === this.offset));
  }

  /** Lets time pass with every process awake, so that deadlines do pass. */
  async run(ms: number) {
    for (let passed = 0; passed < ms; passed += STEP_MS) await this.skip(STEP_MS);
  }

  /** Like `run`, until the check holds. */
  async runUntil(check: () => unknown) {
    await until(async () => (await check()) || this.skip(STEP_MS));
  }

  /** Like `run`, until the work is done. Gives its result. */
  async runDuring<Result>(work: Promise<Result>) {
    let done = false;
    const [result] = await Promise.all([work.finally(() => (done = true)), this.runUntil(() => done)]);
    return result;
  }

  /** SIGSTOPs processes. The clock does not wait for them until `thaw`. */
  freeze(...pids: number[]) {
    for (const pid of pids) if (signal(pid, 'SIGSTOP')) this.frozen.add(pid);
  }

  thaw(...pids: number[]) {
    for (const pid of pids) if (this.frozen.delete(pid)) signal(pid, 'SIGCONT');
  }

  /** The running processes that follow this clock. */
  pids() {
    return readdirSync(this.folder).map(Number).filter(Boolean).filter(isRunning);
  }

  private offsetOf(pid: number) {
    return Number(this.box.read(join(this.folder, String(pid))));
  }
}
