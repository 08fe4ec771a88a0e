import { isDeepStrictEqual } from 'node:util';
import { POLL_MS } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import type { SessionUpdate } from '../../protocol/sessions';
import { Signal } from '../../system/timing';

/** What clients see of all sessions. Each change gets a revision, so that a client is sent only what is new to it. */
export class Board {
  private revision = 0;
  /** A forgotten session keeps an entry without a view, so that clients learn of its removal. */
  private readonly entries = new Map<string, { revision: number; view?: SessionView }>();
  private readonly warnings = new Map<string, string>();
  private readonly changed = new Signal();

  get(id: string): SessionView | undefined {
    return this.entries.get(id)?.view;
  }

  put(view: SessionView): void {
    if (!isDeepStrictEqual(this.get(view.id), view)) this.entries.set(view.id, { revision: this.advance(), view });
  }

  remove(id: string): void {
    this.entries.set(id, { revision: this.advance() });
  }

  warn(topic: string, warning: string | undefined): void {
    if (warning === this.warnings.get(topic)) return;
    if (warning === undefined) this.warnings.delete(topic);
    else this.warnings.set(topic, warning);
    this.advance();
  }

  async read(after = -1): Promise<SessionUpdate> {
    if (after === this.revision) await this.changed.wait(POLL_MS);
    const fresh = [...this.entries].filter(([, { revision }]) => revision > after);
    return {
      revision: this.revision,
      changed: fresh.flatMap(([, { view }]) => view ?? []),
      removed: fresh.flatMap(([id, { view }]) => (view ? [] : id)),
      warnings: [...this.warnings.values()],
    };
  }

  private advance(): number {
    this.changed.notify();
    return ++this.revision;
  }
}
