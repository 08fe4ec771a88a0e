import type * as vscode from 'vscode';
import type { Unsent } from '../../protocol/panel';

const PREFIX = 'unsent:';
/** Each write copies all of the storage, images included, which is too slow to do at each key. */
const WRITE_AFTER_MS = 500;

/** What the user has written in each session's panel and not sent. It outlasts the tab. */
export class UnsentStore {
  private readonly unwritten = new Map<string, Unsent | undefined>();
  private writing: Promise<void> | undefined;

  constructor(private readonly storage: vscode.Memento) {}

  get(id: string): Unsent | undefined {
    return this.unwritten.has(id) ? this.unwritten.get(id) : this.storage.get<Unsent>(PREFIX + id);
  }

  /** Settles once it is stored. */
  keep(id: string, unsent: Unsent): Promise<void> {
    this.unwritten.set(id, isEmpty(unsent) ? undefined : unsent);
    return (this.writing ??= new Promise((resolve) => setTimeout(resolve, WRITE_AFTER_MS)).then(() => this.write()));
  }

  /** Deletes what belongs to sessions that are gone. */
  prune(exists: (id: string) => boolean): void {
    for (const key of this.storage.keys()) {
      if (key.startsWith(PREFIX) && !exists(key.slice(PREFIX.length))) void this.storage.update(key, undefined);
    }
  }

  private async write(): Promise<void> {
    const writes = [...this.unwritten].map(async ([id, unsent]) => this.storage.update(PREFIX + id, unsent));
    this.unwritten.clear();
    this.writing = undefined;
    await Promise.all(writes);
  }
}

function isEmpty({ draft, outbox, forms = {} }: Unsent): boolean {
  return draft.text === '' && draft.images.length + outbox.length + Object.keys(forms).length === 0;
}
