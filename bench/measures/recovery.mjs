import { setTimeout as pause } from 'node:timers/promises';
import { interleave } from '../support/sampling.mjs';

/** A new supervisor goes on compiling for a moment, which must not slow the next one. */
const AFTERMATH_MS = 300;

export async function measure(workshop) {
  const [full, empty] = [await (await workshop.machine()).connect(), await (await workshop.machine()).connect()];
  const ids = await full.populate(20);
  const recover = (machine) => () => pause(AFTERMATH_MS).then(() => machine.timeRecovery());
  const { twenty, none } = await interleave(11, { twenty: recover(full), none: recover(empty) });
  for (const viewer of await full.viewAll(ids)) await viewer.turn();
  const name = 'Supervisor SIGKILL to 20 sessions usable';
  return [{ name, unit: 'ms', value: twenty, baseline: ['no sessions', none], maxRatio: 2 }];
}
