import type { Disposable } from '../../common/emitter';
import { ListExternal } from '../../protocol/machine';
import type { ServedConversation } from '../../protocol/session';
import type { Context } from '../context';

/** Nothing tells of processes that Belay did not start, so they are looked for while the tree is on screen. */
const LOOK_EVERY_MS = 5_000;

export class ExternalProcesses implements Disposable {
  list: ServedConversation[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: Context,
    private readonly onChange: () => void,
  ) {}

  watch(wanted: boolean): void {
    if (!wanted) return this.dispose();
    if (this.timer) return;
    this.timer = setInterval(() => void this.look(), LOOK_EVERY_MS);
    void this.look();
  }

  dispose(): void {
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private async look(): Promise<void> {
    const list = await this.context.client.call(ListExternal, {}).catch(() => this.list);
    if (JSON.stringify(list) === JSON.stringify(this.list)) return;
    this.list = list;
    this.onChange();
  }
}
