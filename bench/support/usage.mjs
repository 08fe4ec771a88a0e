// What processes use, from /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { sum } from './sampling.mjs';

const readProc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, 'utf8');

/** The sum of the named figures in a file of `name: figure` lines. */
function procFigure(pid, file, ...names) {
  const text = readProc(pid, file);
  return sum(names.map((name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)[1])));
}

/** The pages that no other process shares, and those swapped out. */
export const privateMib = (pid) => procFigure(pid, 'smaps_rollup', 'Private_Clean', 'Private_Dirty', 'Swap') / 1024;

/** Processor time so far, of all threads. The scheduler counts nanoseconds, where `stat` has ticks of 10 ms. */
export function processorMs(...pids) {
  const threadMs = (pid, thread) => parseInt(readProc(pid, `task/${thread}/schedstat`)) / 1e6;
  return sum(pids.flatMap((pid) => readdirSync(`/proc/${pid}/task`).map((thread) => threadMs(pid, thread))));
}

/** The processes' share of one core, in percent, over the coming `ms`. */
export async function processorShare(pids, ms) {
  const before = processorMs(...pids);
  await pause(ms);
  return (100 * (processorMs(...pids) - before)) / ms;
}
