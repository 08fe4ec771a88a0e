import { ClaimNotification, MarkSeen } from '../../protocol/attention';
import { Diagnose, ListExternal, MeasureMemory } from '../../protocol/machine';
import { CancelMove, MoveSession } from '../../protocol/moves';
import { EndIfUnused } from '../../protocol/sessions';
import { configDirOf, homeOf } from '../claude/environment';
import { diagnose } from '../machine/diagnose';
import { cancelMove, requestMove } from '../sessions/moves';
import { listExternal, measureMemory } from '../machine/processes';
import { endIfUnused } from '../policies/sleep';
import type { HandlerContext } from './context';

export function serveFleet({ peer, registry }: HandlerContext): void {
  const { link } = peer;
  link.handle(ClaimNotification, async ({ id, at }) => {
    const session = registry.find(id);
    if (registry.board.get(session.id)?.attention?.told !== false) return false;
    await session.update({ toldAt: Math.max(at, session.record.toldAt ?? 0) });
    return true;
  });
  link.handle(MarkSeen, ({ id, at }) => {
    const session = registry.find(id);
    const { toldAt = 0, seenAt = 0 } = session.record;
    return session.update({ toldAt: Math.max(at, toldAt), seenAt: Math.max(at, seenAt) });
  });

  link.handle(MoveSession, ({ id, ...move }) => requestMove(registry.find(id), move, peer.environment));
  link.handle(CancelMove, ({ id }) => cancelMove(registry.find(id)));

  link.handle(EndIfUnused, async ({ id }) => {
    const session = registry.find(id);
    if (!session.conversation.hasViewerBesides(peer)) await endIfUnused(registry, session);
  });
  link.handle(MeasureMemory, ({ ids }) => measureMemory(registry.all().filter(({ id }) => ids.includes(id))));
  link.handle(ListExternal, () =>
    listExternal(configDirOf(peer.environment, homeOf(peer.environment)), registry.all()),
  );
  link.handle(Diagnose, ({ folder }) => diagnose(registry.services.store.settings, peer.environment, folder));
}
