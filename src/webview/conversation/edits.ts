// Edits of past messages. An edit waits in the outbox, under the id of the message that it changes, so the window stores
// it like anything else that is unsent. It leaves only once what replaces it has been submitted.
import { nextEvent } from '../../common/emitter';
import { isInTurn } from '../../common/kinds';
import { checkMessageSize } from '../../common/messages';
import type { Item } from '../../protocol/conversation';
import { messageOf } from '../../protocol/errors';
import type { Outgoing } from '../../protocol/panel';
import { OfferRewindForEdit, OpenFork } from '../../protocol/panel-turns';
import { PrepareEdit, RewindConversation } from '../../protocol/turns';
import { call } from '../host';
import { isMessage, submit } from '../slash-commands/run';
import { conversation } from '../state/conversation';
import { facts } from '../state/session';
import { Store } from '../state/store';
import { interrupt, outbox, returnToDraft, type Written } from '../state/unsent';
import { focusMessageBox, jumpToLatest } from '../state/view';
import { rewindPointsOf } from './rewind-points';

/** An edit has an `error` too, since that is what keeps a message in the outbox from being sent. */
const WAITS = 'This edit has not been sent.';
/** For an interrupted turn to end, and its changes to be taken in. */
const TURN_ENDS_MS = 10_000;

export type Purpose = NonNullable<Outgoing['purpose']>;
export type Way = Purpose | 'editWithFiles';

/** By an edit's id: it is being sent, or why that failed. */
export const progress = new Store<Record<string, { sending?: boolean; error?: string } | undefined>>({});
/** The edit that the user has just begun, until its editor has taken the focus. */
export const justBegun = new Store<string | null>(null);

export function editOf(messages: Outgoing[], id: string): Outgoing | undefined {
  return messages.find((message) => message.id === id && message.purpose);
}

/** The conversation cannot be cut between messages that Claude read as one, so the earlier ones are edited along. */
export async function beginEdit({ id }: Item, purpose: Purpose): Promise<void> {
  const { messageIds: merged, context } = await call(PrepareEdit, { messageId: id });
  if (editOf(outbox.value, id)) return;
  const parts = [...merged.slice(0, Math.max(merged.indexOf(id), 0)), id].flatMap((part) => {
    const item = conversation.value.items.get(part);
    return item?.kind === 'user' ? item : [];
  });
  const [text, images] = [parts.map((part) => part.text).join('\n'), parts.flatMap((part) => part.images ?? [])];
  if (merged.length === 0) return offerAgain({ text, images }, purpose);
  justBegun.set(id);
  outbox.set([
    ...outbox.value.filter((other) => other.id !== id),
    { id, text, images, context, purpose, error: WAITS },
  ]);
}

/** For a message that never reached the conversation, so that there is nothing to go back to. */
function offerAgain(message: Written, purpose: Purpose): void {
  if (purpose === 'fork') throw new Error('That message never reached Claude. Fork after a reply instead.');
  returnToDraft([message]);
  focusMessageBox.fire();
}

export function changeEdit(id: string, change: Partial<Written>): void {
  const edit = editOf(outbox.value, id);
  if (edit) outbox.set(outbox.value.map((other) => (other === edit ? { ...edit, ...change } : other)));
}

export function discardEdit(id: string): void {
  outbox.set(outbox.value.filter((other) => other.id !== id));
  progress.patch({ [id]: undefined });
}

export async function sendEdit(id: string, message: Written, way: Way): Promise<void> {
  progress.patch({ [id]: { sending: true } });
  changeEdit(id, message);
  try {
    checkMessageSize(message.images.reduce((sum, { data }) => sum + data.length, new Blob([message.text]).size));
    if (way === 'fork') await fork(id, message);
    else if (!(await replace(id, message, way === 'editWithFiles'))) return progress.patch({ [id]: undefined });
    discardEdit(id);
  } catch (error) {
    progress.patch({ [id]: { error: messageOf(error) } });
  }
}

async function fork(id: string, message: Written): Promise<void> {
  if (!(await isMessage(message)))
    throw new Error(
      'A fork cannot begin with this command. Begin it with a message, or fork after a reply and type the command there.',
    );
  await call(OpenFork, { messageId: id, message });
}

/** False when the user declines to rewind the files. */
async function replace(id: string, message: Written, withFiles: boolean): Promise<boolean> {
  // What was queued goes back to the message box.
  if (isInTurn(facts.value.session)) await interrupt();
  if (withFiles) {
    await untilTurnEnds();
    // Files go first, since a conversation that has gone back no longer has this message's checkpoint.
    const points = rewindPointsOf(conversation.value.items.values(), id);
    if (!(await call(OfferRewindForEdit, { points }))) return false;
  }
  returnToDraft(await call(RewindConversation, { messageId: id }));
  submit(message);
  jumpToLatest.fire();
  focusMessageBox.fire();
  return true;
}

async function untilTurnEnds(): Promise<void> {
  const late = new Promise<'late'>((resolve) => setTimeout(() => resolve('late'), TURN_ENDS_MS));
  while (isInTurn(facts.value.session)) if ((await Promise.race([nextEvent(facts.onChange), late])) === 'late') return;
}
