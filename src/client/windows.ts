// Finding and asking the open windows. Each publishes an entry in the state folder, and listens on a socket of its own.
import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import { connect, removeAddress } from '../ipc/sockets';
import { WINDOW_HANDSHAKE_MS, type Asker, type WindowEntry } from '../protocol/editor';
import { hasCode } from '../protocol/errors';
import type { Request } from '../protocol/request';
import { isDraft, listPaths, readJson } from '../system/files';
import { isWithin } from '../system/paths';
import { isPidInUse } from '../system/processes';
import { WINDOW_ENTRY } from '../system/state/editor-files';
import type { Home } from '../system/state/home';

/** Also removes what dead windows have left. */
export function listWindows(home: Home): WindowEntry[] {
  return listPaths(home.run).flatMap((path) => {
    if (!basename(path).startsWith(WINDOW_ENTRY) || isDraft(path)) return [];
    const entry = readJson(path) as WindowEntry | undefined;
    if (entry && isPidInUse(entry.pid)) return entry;
    rmSync(path, { force: true });
    if (entry) removeAddress(entry.address);
    return [];
  });
}

/**
 * The windows that have a session's folder, best first: the one whose folder is nearest to where `claude` runs, so a
 * worktree's own window comes before the project's. Of equals, the one that the user was in last.
 */
export function windowsFor({ cwd, folder }: Pick<Asker, 'cwd' | 'folder'>, windows: WindowEntry[]): WindowEntry[] {
  const depth = ({ folders }: WindowEntry, path: string): number =>
    Math.max(0, ...folders.filter((open) => isWithin(open, path)).map(({ length }) => length));
  const nearness = (window: WindowEntry): number => Math.max(depth(window, cwd), depth(window, folder));
  return windows
    .filter((window) => nearness(window) > 0)
    .sort((a, b) => nearness(b) - nearness(a) || b.focusedAt - a.focusedAt);
}

/** Undefined when the window has closed. Fails with `deadline` when it is there and does not answer. */
export async function askWindow<Params, Result>(
  home: Home,
  address: string,
  request: Request<Params, Result>,
  params: Params,
): Promise<Result | undefined> {
  try {
    const link = await connect(address, home.token(), "the editor's window", WINDOW_HANDSHAKE_MS);
    return await link.call(request, params).finally(() => link.close());
  } catch (error) {
    if (hasCode(error, 'link-lost')) return undefined;
    throw error;
  }
}
