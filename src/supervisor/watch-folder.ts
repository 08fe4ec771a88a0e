import { watch, type FSWatcher } from 'node:fs';
import type { Disposable } from '../common/emitter';

const SETTLE_MS = 20;
/** For what a watch misses: a folder that is not there yet, a network drive, a system that has run out of watches. */
const LOOK_ANYWAY_MS = 3_000;

/** Calls `look` soon after a matching file in the folder has changed, and now and then in any case. */
export function watchFolder(folder: string, matches: (name: string) => boolean, look: () => void): Disposable {
  let watcher: FSWatcher | undefined;
  let soon: NodeJS.Timeout | undefined;
  const changed = (_event: string, name: string | null): void => {
    if (name !== null && !matches(name)) return;
    soon ??= setTimeout(() => {
      soon = undefined;
      look();
    }, SETTLE_MS);
  };
  const start = (): void => {
    try {
      watcher ??= watch(folder, changed).on('error', () => (watcher = undefined));
    } catch {
      // The timer covers for it, and tries again.
    }
  };
  const anyway = setInterval(() => {
    start();
    look();
  }, LOOK_ANYWAY_MS);
  start();
  return {
    dispose() {
      watcher?.close();
      clearTimeout(soon);
      clearInterval(anyway);
    },
  };
}
