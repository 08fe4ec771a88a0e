// "Remove Belay" deletes the launcher. Connecting would put it back, so from then on only the user's commands connect.
import { existsSync } from 'node:fs';
import type * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import type { Home } from '../../system/state/home';

/** Returns a function that says whether Belay was used on this machine and then removed. */
export function trackRemoval(mirror: SessionMirror, home: Home, storage: vscode.Memento): () => boolean {
  // The editor has one store for all the machines that it connects to.
  const key = `used ${home.root}`;
  mirror.onChange(() => {
    if (mirror.state.is === 'connected' && !storage.get(key)) void storage.update(key, true);
  });
  return () => storage.get<boolean>(key, false) && !existsSync(home.launcher);
}
