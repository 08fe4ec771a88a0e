import type { Link } from '../ipc/link';
import { BelayError } from '../protocol/errors';
import { AwaitReply, Post } from '../protocol/keeper';
import { POLL_MS } from '../protocol/limits';
import { Signal } from '../system/timing';
import type { Feed } from './feed';

/** The reports that hooks post, and the replies that they wait for. It works whether or not a supervisor is up. */
export class Posts {
  /** By id; null until the reply comes. */
  private readonly open = new Map<string, string | null>();
  private readonly replied = new Signal();

  constructor(private readonly feed: Feed) {}

  serve(hook: Link): void {
    hook.handle(Post, ({ id, data, wantsReply }) => {
      if (data.includes('\n')) throw new BelayError('A post must be one line.');
      this.feed.add([{ kind: 'post', id, data }]);
      if (!wantsReply) return;
      this.open.set(id, null);
      hook.onClose(() => {
        if (this.open.get(id) === null) this.feed.add([{ kind: 'gone', id, data: '' }]);
        this.open.delete(id);
      });
    });
    hook.handle(AwaitReply, async ({ id }) => {
      if (this.open.get(id) === null) await this.replied.wait(POLL_MS);
      return this.open.get(id) ?? null;
    });
  }

  /** Only the first reply to a post counts. */
  reply(id: string, data: string): boolean {
    if (this.open.get(id) !== null) return false;
    this.feed.addInput({ id, line: data });
    this.open.set(id, data);
    this.replied.notify();
    return true;
  }
}
