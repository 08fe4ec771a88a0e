// A command that the table lacks goes to `claude`, which says so if it cannot run it in stream-json.
import type { Item } from '../../protocol/conversation';
import type { Conversation } from '../state/conversation';
import { answer } from './state';

const REFUSAL = /^(\/\S+) isn't available\b/;

/** The id of the refusal that was last met with an offer, so that an offer stays closed. */
let offeredFor: string | undefined;

export function offerTerminalIfRefused({ items }: Conversation): void {
  const all = [...items.values()];
  const last = all.at(-1);
  const name = last?.kind === 'notice' ? REFUSAL.exec(last.text)?.[1] : undefined;
  if (!name || last?.id === offeredFor) return;
  offeredFor = last?.id;
  const isCommand = (item: Item): boolean => item.kind === 'user' && item.text.split(/\s/, 1)[0] === name;
  const sent = all.findLast(isCommand);
  answer.set({ is: 'terminal', command: sent?.kind === 'user' ? sent.text.trim() : name });
}
