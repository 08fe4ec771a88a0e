import { Diagnose, ListExternal, MeasureMemory } from '../../protocol/machine';
import { configDirOf, homeOf } from '../claude/environment';
import { diagnose } from '../machine/diagnose';
import { listExternal, measureMemory } from '../machine/processes';
import type { HandlerContext } from './context';

export function serveMachine({ peer, registry }: HandlerContext): void {
  const { link } = peer;
  link.handle(MeasureMemory, ({ ids }) => measureMemory(registry.all().filter(({ id }) => ids.includes(id))));
  link.handle(ListExternal, () =>
    listExternal(configDirOf(peer.environment, homeOf(peer.environment)), registry.all()),
  );
  link.handle(Diagnose, ({ folder }) => diagnose(registry.services.store.settings, peer.environment, folder));
}
