// What the user has written and the supervisor has not acknowledged. VS Code keeps it across reloads.
import type { QueuedMessage } from '../../protocol/conversation';
import { InterruptAndWithdraw, SendMessage, WithdrawMessage } from '../../protocol/direct';
import { messageOf } from '../../protocol/errors';
import type { Draft, Outgoing, Unsent } from '../../protocol/panel';
import { ResumeSession } from '../../protocol/sessions';
import { call, vscode } from '../host';
import { facts } from './session';
import { Store } from './store';

/** Saving copies every image, which is too slow to do at each key. */
const SAVE_WITH_IMAGES_MS = 500;

const EMPTY: Draft = { text: '', images: [] };
const restored = vscode.getState()?.unsent;

export const draft = new Store<Draft>(restored?.draft ?? EMPTY);
export const outbox = new Store<Outgoing[]>(restored?.outbox ?? []);

/** Starts saving, and sends what a reload cut off. */
export function keepUnsent(sessionId: string): void {
  let timer: number | undefined;
  const save = (): void => vscode.setState({ sessionId, unsent: { draft: draft.value, outbox: outbox.value } });
  outbox.onChange(save);
  draft.onChange(({ images }) => {
    clearTimeout(timer);
    if (images.length === 0) save();
    else timer = setTimeout(save, SAVE_WITH_IMAGES_MS);
  });
  save();
  for (const message of outbox.value) if (!message.error) deliver(message);
}

export function sendDraft(): void {
  const message = { id: crypto.randomUUID(), ...draft.value };
  outbox.set([...outbox.value, message]);
  draft.set(EMPTY);
  deliver(message, { resume: true });
}

/** Sends it under the same id, so it arrives once even if the first try did get through. */
export function retry(message: Outgoing): void {
  mark(message, undefined);
  deliver(message, { resume: true });
}

export function takeBack(message: Outgoing): void {
  drop(message);
  returnToDraft([message]);
}

export async function withdraw(message: QueuedMessage): Promise<void> {
  if (!(await call(WithdrawMessage, { messageId: message.id })))
    throw new Error('Claude has already read that message.');
  returnToDraft([message]);
}

export async function interrupt(): Promise<void> {
  returnToDraft(await call(InterruptAndWithdraw, {}));
}

export function addUnsent(more: Unsent): void {
  draft.set(joined([draft.value, more.draft]));
  outbox.set([...outbox.value, ...more.outbox.map((message) => ({ error: 'Its tab was closed.', ...message }))]);
}

let delivered = Promise.resolve();

/** One at a time, so that messages keep their order. Only the user's own Send or Retry resumes a stopped session. */
function deliver(message: Outgoing, { resume = false } = {}): void {
  delivered = delivered
    .then(async () => {
      const { session } = facts.value;
      if (resume && session && !session.live && !session.wakesOnMessage) await call(ResumeSession, {});
      await call(SendMessage, { messageId: message.id, text: message.text, images: message.images });
      drop(message);
    })
    .catch((error: unknown) => mark(message, messageOf(error)));
}

function mark({ id }: Outgoing, error: string | undefined): void {
  outbox.set(outbox.value.map((message) => (message.id === id ? { ...message, error } : message)));
}

function drop({ id }: Outgoing): void {
  outbox.set(outbox.value.filter((message) => message.id !== id));
}

function returnToDraft(messages: QueuedMessage[]): void {
  draft.set(joined([...messages, draft.value]));
}

function joined(parts: Omit<QueuedMessage, 'id'>[]): Draft {
  const texts = parts.map(({ text }) => text).filter((text) => text !== '');
  return { text: texts.join('\n\n'), images: parts.flatMap(({ images }) => images ?? []) };
}
