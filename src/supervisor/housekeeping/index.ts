// Keeps the state folder from growing for ever. It deletes only what it recognises, and never a transcript.
import { MIB } from '../../protocol/limits';
import type { Build } from '../../protocol/supervisor';
import { rotateLog } from '../log';
import type { Registry } from '../sessions/registry';
import { removeOldRuntimes, removeStaleDrafts } from './leftovers';
import { prune } from './prune';

/** Out of the way of recovery, and well before an unneeded supervisor exits. */
const FIRST_ROUND_MS = 60_000;
const ROUND_EVERY_MS = 10 * 60_000;

/** Also tidies up whenever the settings change, so that a lower limit frees space at once. */
export function startHousekeeping(registry: Registry, build: Build): void {
  const { home, store } = registry.services;
  const chores = [
    () => rotateLog(home, store.settings.logMaxMegabytes * MIB),
    () => prune(registry),
    () => removeOldRuntimes(home, build),
    () => removeStaleDrafts(home),
  ];
  let queue = registry.recovered;
  const tidy = (): void => {
    for (const chore of chores)
      queue = queue.then(chore).catch((error: unknown) => console.error('Tidying up:', error));
  };
  setTimeout(tidy, FIRST_ROUND_MS);
  setInterval(tidy, ROUND_EVERY_MS);
  store.onSettingsChange(tidy);
}
