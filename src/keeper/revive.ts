// Without a supervisor, restarts and waits stand still. So a keeper starts one when no client has.
import { forkSupervisor } from '../system/fork';
import { liveClaim, wasShutDown } from '../system/state/generations';
import type { Home } from '../system/state/home';
import { afterAwake } from '../system/timing';

/** An open window is quicker. Each keeper adds a random share of this, so that one start serves them all. */
const FIRST_WAIT_MS = 3_000;
/** For a supervisor that cannot start, or that the user has shut down. */
const LONGEST_WAIT_MS = 60_000;

/** Keeps starting a supervisor until the function that it returns is called. */
export function reviveSupervisor(home: Home): () => void {
  let cancel: () => void;
  const tryAfter = (ms: number): void => {
    cancel = afterAwake(ms * (1 + Math.random()), () => {
      tryAfter(Math.min(2 * ms, LONGEST_WAIT_MS));
      startIfMissing(home).catch(console.error);
    });
  };
  tryAfter(FIRST_WAIT_MS);
  return () => cancel();
}

async function startIfMissing(home: Home): Promise<void> {
  if (!(await liveClaim(home)) && !wasShutDown(home)) forkSupervisor(home).on('error', console.error);
}
