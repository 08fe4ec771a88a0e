import { pause } from '../../system/timing';
import { BelayError } from '../../protocol/errors';
import {
  DetachTerminal,
  ResizeTerminal,
  TypeInTerminal,
  WatchTerminal,
  type TerminalUpdate,
} from '../../protocol/terminal';
import { hasTerminal } from '../../common/kinds';
import { notRunning, running } from '../sessions/operations';
import type { Session } from '../sessions/session';
import { TerminalWatcher } from '../kinds/terminal/watcher';
import type { HandlerContext } from './context';

/** How soon a viewer asks again while the keeper does not answer. */
const RETRY_MS = 500;

export function serveTerminal({ peer: { link }, registry }: HandlerContext): void {
  /** What each of this client's viewers last watched, for its last screen after the session has moved on. */
  const watched = new Map<string, TerminalWatcher>();

  link.handle(WatchTerminal, async ({ id, viewer, size, cursor }): Promise<TerminalUpdate> => {
    const session = registry.find(id);
    const [runId, offset] = cursor?.split(':') ?? [];
    if (cursor === undefined) await running(session);
    else await session.known();
    const { phase } = session;
    if (phase.is === 'live' && (runId ?? phase.run.id) === phase.run.id) {
      const watcher = terminalOf(session);
      watched.set(viewer, watcher);
      const update = await watcher.viewers
        .read({ id: viewer, link, size }, offset ? Number(offset) : undefined)
        .catch(() => undefined);
      if (update) return { ...update, cursor: `${phase.run.id}:${update.cursor}` };
      if (phase.run.state !== 'over') await pause(RETRY_MS);
      return { cursor: cursor ?? `${phase.run.id}:`, data: '', snapshot: false };
    }
    const last = watched.get(viewer)?.lastScreen;
    watched.delete(viewer);
    const missed = last !== undefined && String(last.cursor) !== offset;
    const exitCode = session.record.runs.at(-1)?.id === runId ? (session.record.outcome?.exitCode ?? null) : null;
    return { cursor: cursor ?? '', data: missed ? last.data : '', snapshot: missed, ended: { exitCode } };
  });

  link.handle(TypeInTerminal, ({ id, viewer, size, keys }) =>
    terminalOf(registry.find(id)).viewers.type({ id: viewer, link, size }, keys),
  );
  link.handle(ResizeTerminal, ({ id, viewer, size }) =>
    terminalOf(registry.find(id)).viewers.resize({ id: viewer, link, size }),
  );
  link.handle(DetachTerminal, ({ viewer }) => {
    watched.get(viewer)?.viewers.detach(viewer);
    watched.delete(viewer);
  });
}

function terminalOf(session: Session): TerminalWatcher {
  const { id, kind } = session.record;
  if (!hasTerminal(kind))
    throw new BelayError(
      `Session ${id} is of kind ${kind}, which has no terminal. "belay show ${id}" prints its conversation.`,
    );
  if (session.phase.is !== 'live' || !(session.phase.watcher instanceof TerminalWatcher)) throw notRunning(session);
  return session.phase.watcher;
}
