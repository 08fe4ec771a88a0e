import * as requests from '../../protocol/fleet';
import { configDirOf, homeOf } from '../claude/environment';
import { diagnose } from '../fleet/diagnose';
import { cancelMove, requestMove } from '../fleet/moves';
import { listExternal, measureMemory } from '../fleet/processes';
import { endIfUnused } from '../fleet/sleep';
import type { HandlerContext } from './context';

export function serveFleet({ peer, registry }: HandlerContext): void {
  const { link } = peer;
  link.handle(requests.ClaimNotification, async ({ id, at }) => {
    const session = registry.find(id);
    if (registry.board.get(session.id)?.attention?.told !== false) return false;
    await session.update({ toldAt: Math.max(at, session.record.toldAt ?? 0) });
    return true;
  });
  link.handle(requests.MarkSeen, ({ id, at }) => {
    const session = registry.find(id);
    const { toldAt = 0, seenAt = 0 } = session.record;
    return session.update({ toldAt: Math.max(at, toldAt), seenAt: Math.max(at, seenAt) });
  });

  link.handle(requests.MoveSession, ({ id, ...move }) => requestMove(registry.find(id), move, peer.environment));
  link.handle(requests.CancelMove, ({ id }) => cancelMove(registry.find(id)));

  link.handle(requests.EndIfUnused, async ({ id }) => {
    const session = registry.find(id);
    if (!session.conversation.hasViewerBesides(peer)) await endIfUnused(registry, session);
  });
  link.handle(requests.MeasureMemory, ({ ids }) => measureMemory(registry.all().filter(({ id }) => ids.includes(id))));
  link.handle(requests.ListExternal, () =>
    listExternal(configDirOf(peer.environment, homeOf(peer.environment)), registry.all()),
  );
  link.handle(requests.Diagnose, ({ folder }) => diagnose(registry.services.store.settings, peer.environment, folder));
}
