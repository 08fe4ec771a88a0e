import { nextEvent } from '../../common/emitter';
import { applyChange, itemsOf, type Items } from '../../common/items';
import {
  ReadOlder,
  WatchConversation,
  type ConversationUpdate,
  type Details,
  type Page,
} from '../../protocol/conversation';
import { messageOf } from '../../protocol/errors';
import { call } from '../host';
import { facts } from './session';
import { Store } from './store';

/** Faster than text can be read, and leaves most frames of a stream to scrolling and typing. */
const UPDATE_MS = 30;
const RETRY_MS = 2_000;

export interface Conversation {
  /** Changed in place; each change makes a new `Conversation` around it. */
  items: Items;
  older: string | null;
  loaded: boolean;
  /** Why it cannot be followed at the moment. */
  error?: string;
}

export const conversation = new Store<Conversation>({ items: new Map(), older: null, loaded: false });
export const details = new Store<Details>({ queue: [], backgroundTasks: [], model: null, compacting: false });

/** Asks for an update only once the last is shown, so a flood arrives in batches and never as a backlog. */
export async function follow(): Promise<never> {
  for (let cursor: string | undefined; ;) {
    const { session, link } = facts.value;
    if (!session || link === 'failed') {
      await nextEvent(facts.onChange);
      continue;
    }
    try {
      const update = await call(WatchConversation, { cursor });
      if (update.cursor !== cursor || conversation.value.error) apply(update);
      cursor = update.cursor;
      await pause(UPDATE_MS);
    } catch (error) {
      conversation.patch({ error: messageOf(error) });
      await pause(RETRY_MS);
    }
  }
}

function apply({ snapshot, changes, details: latest }: ConversationUpdate): void {
  const { items, older } = snapshot ? withEarlier(snapshot) : conversation.value;
  for (const change of changes) applyChange(items, change);
  conversation.set({ items, older, loaded: true });
  if (latest) details.set(latest);
}

/** A snapshot holds only the newest turns. Earlier ones that are loaded stay, since the reader may be among them. */
function withEarlier(snapshot: Page): Pick<Conversation, 'items' | 'older'> {
  const loaded = [...conversation.value.items.values()];
  const overlap = snapshot.older === null ? -1 : loaded.findIndex(({ id }) => id === snapshot.items[0]?.id);
  if (overlap <= 0) return { items: itemsOf(snapshot.items), older: snapshot.older };
  return { items: itemsOf([...loaded.slice(0, overlap), ...snapshot.items]), older: conversation.value.older };
}

let loading: Promise<void> | undefined;

/** Puts one more page before what is loaded. */
export function loadOlder(): Promise<void> {
  return (loading ??= readOlder().finally(() => (loading = undefined)));
}

async function readOlder(): Promise<void> {
  const { older } = conversation.value;
  if (older === null) return;
  const page = await call(ReadOlder, { older });
  const now = conversation.value;
  // A snapshot that came in between may begin somewhere else.
  if (now.older !== older) return;
  conversation.patch({ items: itemsOf([...page.items, ...now.items.values()]), older: page.older });
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
