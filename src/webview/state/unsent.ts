// What the user has written and the supervisor has not acknowledged. The window stores it, by session.
import type { QueuedMessage } from '../../protocol/conversation';
import { InterruptAndWithdraw, SendMessage, WithdrawMessage } from '../../protocol/direct';
import { messageOf } from '../../protocol/errors';
import { KeepUnsent, type Draft, type Outgoing, type Unsent } from '../../protocol/panel';
import { ResumeSession } from '../../protocol/sessions';
import { RunShellCommand } from '../../protocol/shell';
import { call, savedState, saveState } from '../host';
import { chipFor, removedChip } from './chip';
import { facts } from './session';
import { Store, useSelected } from './store';
import { TypingSaver } from './typing-saver';

/** What the user submits, from the message box or from an edit. */
export type Written = Pick<Outgoing, 'text' | 'images' | 'context'>;

const EMPTY: Draft = { text: '', images: [] };
/** Left by this panel's previous page if the window had not stored it yet. It is newer than the window's copy. */
const unstored = savedState()?.unsent;

export const draft = new Store<Draft>(unstored?.draft ?? EMPTY);
export const outbox = new Store<Outgoing[]>(unstored?.outbox ?? []);
const forms = new Store<Record<string, unknown>>(unstored?.forms ?? {});

/** Takes in what the window has stored, sends what was cut off, and starts saving. */
export function keepUnsent(sessionId: string, stored: Unsent | undefined): void {
  if (stored && !unstored) {
    draft.set(joined([stored.draft, draft.value]));
    outbox.set([...stored.outbox, ...outbox.value]);
    forms.set({ ...stored.forms, ...forms.value });
  }
  // Code that was added before the page was ready has removed a later chip.
  if (!removedChip.value) removedChip.set((unstored ?? stored)?.removedChip);
  let latest: Unsent;
  const save = (): void => {
    const unsent = (latest = {
      draft: draft.value,
      outbox: outbox.value,
      forms: openForms(),
      removedChip: removedChip.value,
    });
    saveState({ sessionId, unsent });
    call(KeepUnsent, { unsent }).then(() => unsent === latest && saveState({ sessionId }), console.warn);
  };
  const saver = new TypingSaver();
  const saveTyping = (): void => saver.schedule(save, draft.value.images.length > 0);
  outbox.onChange(() => saver.schedule(save, false));
  draft.onChange(saveTyping);
  forms.onChange(saveTyping);
  removedChip.onChange(saveTyping);
  // A click elsewhere or a shortcut may be about to move the panel, which ends this page.
  window.addEventListener('blur', saver.flush);
  window.addEventListener('keydown', ({ ctrlKey, altKey, metaKey }) => (ctrlKey || altKey || metaKey) && saver.flush());
  save();
  for (const message of outbox.value) if (!message.error) deliver(message);
}

/** What the user has filled in on a prompt; undefined until they begin. */
export function useForm<Value>(promptId: string): [Value | undefined, (value: Value) => void] {
  const filled = useSelected(forms, (all) => all[promptId] as Value | undefined);
  return [filled, (value) => forms.patch({ [promptId]: value })];
}

function openForms(): Record<string, unknown> {
  const isOpen = (promptId: string): boolean => facts.value.session?.prompts.some(({ id }) => id === promptId) ?? true;
  return Object.fromEntries(Object.entries(forms.value).filter(([promptId]) => isOpen(promptId)));
}

/** The draft, with what its chip shows at this moment. */
export function draftWithContext(): Written {
  return { ...draft.value, context: chipFor(draft.value.text)?.context };
}

/** Settles once it is delivered, or shown as not sent. */
export function send(content: Omit<Outgoing, 'id' | 'error'>): Promise<void> {
  const message = { id: crypto.randomUUID(), ...content };
  outbox.set([...outbox.value, message]);
  deliver(message, { resume: true });
  return delivered;
}

/** Sends it under the same id, so it arrives once even if the first try did get through. */
export function retry(message: Outgoing): void {
  setError(message, undefined);
  deliver(message, { resume: true });
}

export function takeBack(message: Outgoing): void {
  drop(message);
  returnToDraft([message]);
}

/** A message stays on show until the queue's next update, and must not be asked for again meanwhile. */
const withdrawn = new Set<string>();

export async function withdraw(message: QueuedMessage): Promise<void> {
  if (withdrawn.has(message.id)) return;
  withdrawn.add(message.id);
  try {
    if (!(await call(WithdrawMessage, { messageId: message.id })))
      throw new Error('Claude has already read that message.');
  } catch (error) {
    withdrawn.delete(message.id);
    throw error;
  }
  returnToDraft([message]);
}

export async function interrupt(): Promise<void> {
  returnToDraft(await call(InterruptAndWithdraw, {}));
}

export function addUnsent(more: Unsent): void {
  const known = new Set(outbox.value.map(({ id }) => id));
  const others = more.outbox.filter(({ id }) => !known.has(id));
  draft.set(joined([draft.value, more.draft]));
  if (more.removedChip) removedChip.set(more.removedChip);
  outbox.set([...outbox.value, ...others.map((other) => ({ ...other, error: other.error ?? 'Its tab was closed.' }))]);
}

let delivered = Promise.resolve();

/** One at a time, so that messages keep their order. Only the user's own Send or Retry resumes a stopped session. */
function deliver(message: Outgoing, { resume = false } = {}): void {
  delivered = delivered
    .then(async () => {
      const { session } = facts.value;
      if (resume && session && !session.live && !session.wakesOnMessage) await call(ResumeSession, {});
      const { id: messageId, text, images, context, command } = message;
      await (command === undefined
        ? call(SendMessage, { messageId, text, images, context })
        : call(RunShellCommand, { messageId, command }));
      drop(message);
    })
    .catch((error: unknown) => setError(message, messageOf(error)));
}

function setError({ id }: Outgoing, error: string | undefined): void {
  outbox.set(outbox.value.map((message) => (message.id === id ? { ...message, error } : message)));
}

function drop({ id }: Outgoing): void {
  outbox.set(outbox.value.filter((message) => message.id !== id));
}

export function returnToDraft(messages: Omit<QueuedMessage, 'id'>[]): void {
  draft.set(joined([...messages, draft.value]));
}

function joined(parts: Omit<QueuedMessage, 'id'>[]): Draft {
  const texts = parts.map(({ text }) => text).filter((text) => text !== '');
  return { text: texts.join('\n\n'), images: parts.flatMap(({ images }) => images ?? []) };
}
