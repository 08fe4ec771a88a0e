// A command that the table lacks goes to `claude`, which says so if it cannot run it in stream-json.
import type { Conversation } from '../state/conversation';
import { answer } from './state';

const REFUSAL = /^\/\S+ isn't available\b/;

/** The message that last got an offer, so that an offer stays closed. */
let offeredFor: string | undefined;

/** Looks at what `claude` has answered to the user's latest message. */
export function offerTerminalIfRefused({ items }: Conversation): void {
  const all = [...items.values()];
  const index = all.findLastIndex(({ kind }) => kind === 'user');
  const sent = all[index];
  if (sent?.kind !== 'user' || sent.id === offeredFor || !sent.text.startsWith('/')) return;
  if (!all.slice(index).some((item) => item.kind === 'notice' && REFUSAL.test(item.text))) return;
  offeredFor = sent.id;
  answer.set({ is: 'terminal', command: sent.text.trim() });
}
