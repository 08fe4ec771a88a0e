import { realpathSync } from 'node:fs';
import { ListChangedFiles, ListConversations } from '../../protocol/history';
import { configDirOf } from '../claude/environment';
import { listChangedFiles } from '../history/changed-files';
import { listConversations } from '../history/conversations';
import { checkFolder } from '../sessions/launch';
import type { HandlerContext } from './context';

export function serveHistory({ peer, registry }: HandlerContext): void {
  peer.link.handle(ListConversations, ({ folder }) => {
    checkFolder(folder);
    const real = realpathSync.native(folder);
    return listConversations(configDirOf(peer.environment, real), real);
  });
  peer.link.handle(ListChangedFiles, ({ id }) => listChangedFiles(registry.find(id).record));
}
