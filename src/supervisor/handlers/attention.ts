import { ClaimNotification, MarkSeen } from '../../protocol/attention';
import type { HandlerContext } from './context';

export function serveAttention({ peer: { link }, registry }: HandlerContext): void {
  link.handle(ClaimNotification, async ({ id, at }) => {
    const session = registry.find(id);
    if (registry.board.get(session.id)?.attention?.told !== false) return false;
    await session.update(({ toldAt = 0 }) => ({ toldAt: Math.max(at, toldAt) }));
    return true;
  });
  link.handle(MarkSeen, ({ id, at }) =>
    registry
      .find(id)
      .update(({ toldAt = 0, seenAt = 0 }) => ({ toldAt: Math.max(at, toldAt), seenAt: Math.max(at, seenAt) })),
  );
}
