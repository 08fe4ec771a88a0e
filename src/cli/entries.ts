// What `belay show` prints of a conversation's items, and how it follows them as they grow.
import { maskableLength } from '../common/redact';
import { revealInvisible } from '../common/text';
import { subjectOf } from '../common/tools';
import { noticeText } from '../common/turn-words';
import type { Item } from '../protocol/conversation';

const REMEMBERED_REPLIES = 20;

export interface Entry {
  role: 'user' | 'assistant' | 'tool' | 'notice';
  text: string;
  id: string;
  /** A message that Claude has not taken up yet. */
  queued?: true;
}

export type Mask = (text: string) => string;

export function entryOf(item: Item, mask: Mask): Entry | undefined {
  const { id } = item;
  switch (item.kind) {
    case 'user':
      return { role: 'user', text: '[image] '.repeat(item.images?.length ?? 0) + item.text, id };
    case 'assistant':
      return item.text ? { role: item.parent ? 'tool' : 'assistant', text: mask(item.text), id } : undefined;
    case 'tool': {
      const call = `${item.name}: ${revealInvisible(subjectOf(item.input))}`;
      return { role: 'tool', text: item.result ? `${call}\n${mask(item.result.text)}` : call, id };
    }
    case 'shell':
      return {
        role: 'tool',
        text: [item.text, item.result && mask(item.result.output)].filter(Boolean).join('\n'),
        id,
      };
    case 'notice':
      return { role: 'notice', text: mask(noticeText(item, Date.now())), id };
    case 'stderr':
      return { role: 'notice', text: mask(item.text), id };
    case 'thinking':
      return undefined;
  }
}

export function heading({ role, queued }: Pick<Entry, 'role' | 'queued'>): string {
  return `── ${role}${queued ? ' (queued)' : ''}\n`;
}

/** Prints each entry once, when it is whole. */
export class JsonLines {
  private readonly printed = new Set<string>();

  constructor(
    private readonly mask: Mask,
    private readonly print: (entry: Entry) => void,
  ) {}

  show(item: Item): void {
    const whole = item.kind === 'tool' || item.kind === 'shell' ? item.result : !isDraft(item);
    const entry = whole && !this.printed.has(keyOf(item)) && entryOf(item, this.mask);
    if (!entry) return;
    this.printed.add(keyOf(item));
    this.print(entry);
  }
}

/** Prints what is new of each entry, also after a new snapshot. No text is masked twice. */
export class RunningText {
  /** By an item's key, how much of it has been printed. For a reply and for stderr, that is before masking. */
  private readonly printed = new Map<string, number>();
  /** The reply that was streaming last: the text that has been printed, and the rest, which may be part of a secret. */
  private draft = { key: '', shown: '', held: '' };
  /** The newest whole replies, by their id in the stream. A feed that lags can give one's draft afterwards. */
  private readonly whole = new Map<string, string>();
  private lastKey: string | undefined;

  constructor(
    private readonly mask: Mask,
    private readonly print: (text: string) => void,
  ) {}

  /** `added` is the end of its text, if nothing else has changed since it was last shown. */
  show(item: Item, added?: string): void {
    const key = keyOf(item);
    if (item.kind === 'assistant' && item.streaming) {
      if (!this.whole.get(item.id)?.startsWith(item.text)) this.showDraft(key, item.text, added);
      return;
    }
    if (item.kind === 'assistant') this.remember(item.id, item.text);
    if (item.kind === 'assistant' && !item.parent && !this.printed.has(key)) this.continueDraft(key, item.text);
    // A message never grows, though the transcript may come to show it merged with earlier ones.
    if (item.kind === 'user' && this.printed.has(key)) return;

    const start = this.printed.get(key) ?? 0;
    const grows = item.kind === 'assistant' || item.kind === 'stderr';
    const entry = entryOf(grows ? { ...item, text: added ?? item.text.slice(start) } : item, this.mask);
    if (!entry) return;
    this.write(key, entry.role, grows ? entry.text : entry.text.slice(start));
    this.printed.set(key, Math.max(start, (grows ? item : entry).text.length));
  }

  private remember(id: string, text: string): void {
    this.whole.delete(id);
    this.whole.set(id, text);
    const [oldest = ''] = this.whole.keys();
    if (this.whole.size > REMEMBERED_REPLIES) this.whole.delete(oldest);
  }

  private showDraft(key: string, text: string, added: string | undefined): void {
    const isKnown = this.draft.key === key;
    const draft = isKnown ? this.draft : (this.draft = { key, shown: '', held: '' });
    draft.held = isKnown && added !== undefined ? draft.held + added : text.slice(draft.shown.length);
    if (!/\s/.test(added ?? draft.held)) return;
    const ready = draft.held.slice(0, maskableLength(draft.held));
    if (!draft.shown && !/\S/.test(ready)) return;
    this.write(key, 'assistant', this.mask(ready));
    draft.shown += ready;
    draft.held = draft.held.slice(ready.length);
  }

  /** A reply that is whole goes on where its draft stopped. */
  private continueDraft(key: string, text: string): void {
    const { draft } = this;
    if (!draft.shown || !text.startsWith(draft.shown)) return;
    this.printed.set(key, draft.shown.length);
    if (this.lastKey === draft.key) this.lastKey = key;
    this.draft = { key: '', shown: '', held: '' };
  }

  private write(key: string, role: Entry['role'], text: string): void {
    if (!text) return;
    this.print((key === this.lastKey ? '' : (this.lastKey ? '\n\n' : '') + heading({ role })) + text);
    this.lastKey = key;
  }
}

function isDraft(item: Item): boolean {
  return 'streaming' in item && item.streaming === true;
}

/** Unlike its id, this is never another item's. */
function keyOf(item: Item): string {
  return isDraft(item) ? `${item.id} ${item.at}` : (item.uuid ?? item.id);
}
