// Holds the keeper's child still for a moment. The keeper ends the pause, since the supervisor may die meanwhile.
import { setSuspended } from '../system/processes';

let paused: { pid: number; timer: NodeJS.Timeout } | undefined;

export function pause(pid: number, ms: number): void {
  endPause();
  paused = { pid, timer: setTimeout(endPause, ms) };
  setSuspended(pid, true);
}

/** Also called before any input, so that the user never waits for a pause. */
export function endPause(): void {
  if (!paused) return;
  clearTimeout(paused.timer);
  setSuspended(paused.pid, false);
  paused = undefined;
}
