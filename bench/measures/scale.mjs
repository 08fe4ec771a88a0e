import { setTimeout as pause } from 'node:timers/promises';
import { interleave, repeat, sum } from '../support/sampling.mjs';
import { privateMib, processorMs, processorShare } from '../support/usage.mjs';

const SETTLE_MS = 15_000;
const WATCH_MS = 10_000;
/** "Does not grow", with room for noise. */
const MAX_RATIO = 1.2;

export async function measure(workshop) {
  const [none, ten, hundred] = await repeat(3, async () => (await workshop.machine()).connect());
  const ids = { hundred: await hundred.populate(100), ten: await ten.populate(10) };
  for (const machine of [none, ten, hundred]) await machine.watchList();

  await pause(SETTLE_MS);
  const each = async (read) => {
    const figures = await Promise.all([none, ten, hundred].map(async (machine) => read(await machine.ownPids())));
    return { none: figures[0], ten: figures[1], hundred: figures[2] };
  };
  const share = await each((pids) => processorShare(pids, WATCH_MS));
  const memory = await each((pids) => sum(pids.map(privateMib)));
  const turn = await interleave(10, {
    ten: await turnCost(ten, ids.ten),
    hundred: await turnCost(hundred, ids.hundred),
  });
  const recovery = await interleave(5, {
    none: () => none.timeRecovery(),
    ten: () => ten.timeRecovery(),
    hundred: () => hundred.timeRecovery(),
  });
  return [
    row('Memory per session', 'MiB', perSession(memory)),
    row('Idle share of a core per session', '%', perSession(share)),
    row('Recovery per session', 'ms', perSession(recovery)),
    row('Processor time per turn', 'ms', turn),
  ];
}

/** A function that takes a turn in each of ten sessions, and gives what one cost the supervisor and its keeper. */
async function turnCost(machine, ids) {
  const viewers = await machine.viewAll(ids.slice(0, 10));
  const pids = (await machine.ownPids()).slice(0, 1 + viewers.length);
  return async () => {
    const before = processorMs(...pids);
    for (const viewer of viewers) await viewer.turn();
    return (processorMs(...pids) - before) / viewers.length;
  };
}

/** Without the supervisor's fixed cost, which spread over more sessions would hide any growth. */
const perSession = ({ none, ten, hundred }) => ({ ten: (ten - none) / 10, hundred: (hundred - none) / 100 });

function row(name, unit, { ten, hundred }) {
  return { name: `${name}, 100 sessions`, unit, value: hundred, baseline: ['10 sessions', ten], maxRatio: MAX_RATIO };
}
