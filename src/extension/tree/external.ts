import type { Client } from '../../client/client';
import type { Disposable } from '../../common/emitter';
import { ListExternal } from '../../protocol/machine';
import type { ServedConversation } from '../../protocol/session';

/** There is no event for processes that Belay did not start, so it polls for them while the tree is on screen. */
const LOOK_EVERY_MS = 5_000;

export class ExternalProcesses implements Disposable {
  list: ServedConversation[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly client: Client,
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
    const list = await this.client.call(ListExternal, {}).catch(() => this.list);
    if (JSON.stringify(list) === JSON.stringify(this.list)) return;
    this.list = list;
    this.onChange();
  }
}
