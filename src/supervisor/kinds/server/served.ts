import type { Disposable } from '../../../common/emitter';
import type { ServedConversation } from '../../../protocol/session';
import { processTable } from '../../../system/processes';
import { conversationOf, listPresences, presenceFolder } from '../../claude/presence';
import { watchFolder } from '../../watch-folder';

/** A conversation is the bridge's child, or a wrapper's. A `claude` that a tool starts lies deeper. */
const MAX_DEPTH = 2;

/** The conversations that a Server Mode bridge runs. They are found by parent process, as their folders vary. */
export class ServedConversations implements Disposable {
  list: ServedConversation[] = [];
  private readonly watching: Disposable;
  /** Whether each pid is the bridge's, as asking costs a process on some systems. */
  private ours = new Map<number, boolean>();
  private looking: Promise<void> = Promise.resolve();

  constructor(
    private readonly configDir: string,
    private readonly bridgePid: number,
    private readonly onChange: () => void,
  ) {
    const look = (): void => {
      this.looking = this.looking.then(() => this.look()).catch(console.error);
    };
    this.watching = watchFolder(presenceFolder(configDir), (name) => name.endsWith('.json'), look);
    look();
  }

  dispose(): void {
    this.watching.dispose();
  }

  private async look(): Promise<void> {
    const ours = new Map<number, boolean>();
    const list: ServedConversation[] = [];
    for (const presence of await listPresences(this.configDir)) {
      const { pid } = presence;
      ours.set(pid, this.ours.get(pid) ?? (await this.descends(pid, MAX_DEPTH)));
      if (ours.get(pid)) list.push(conversationOf(presence));
    }
    this.ours = ours;
    if (JSON.stringify(list) === JSON.stringify(this.list)) return;
    this.list = list;
    this.onChange();
  }

  private async descends(pid: number, depth: number): Promise<boolean> {
    const parent = (await processTable.find(pid))?.parent;
    return (
      parent === this.bridgePid || (parent !== undefined && parent > 1 && depth > 1 && this.descends(parent, depth - 1))
    );
  }
}
