// What is shown after the last row: the activity indicator, and messages that Claude has not read yet.
import type { ComponentChildren, VNode } from 'preact';
import { isInTurn } from '../../common/kinds';
import { oneLine } from '../../common/text';
import { describeSilence, describeWait } from '../../common/turn-words';
import type { QueuedMessage } from '../../protocol/conversation';
import type { SessionView } from '../../protocol/session';
import { useNow } from '../state/clock';
import { disconnected } from '../state/connection';
import { conversation, details } from '../state/conversation';
import { act, attempt } from '../state/session';
import { useSelected, useStore } from '../state/store';
import { outbox, retry, takeBack, withdraw } from '../state/unsent';
import { focusMessageBox } from '../state/view';
import { Button, Icon, Images } from '../ui/controls';
import { Elapsed } from './elapsed';
import { MessageEditor } from './message-editor';
import { Output } from './output';

const FOLDER_LENGTH = 60;

export function Welcome({ session }: { session: SessionView }): VNode | null {
  const sending = useSelected(outbox, (messages) => messages.length > 0);
  const queued = useSelected(details, ({ queue }) => queue.length > 0);
  if (sending || queued || !session.live) return null;
  const folder = oneLine(session.cwd.split(/[\\/]/).at(-1) ?? '', FOLDER_LENGTH);
  return (
    <div class="welcome">
      <Icon name="comment-discussion" />
      <h1>What should Claude do in {folder}?</h1>
      <p>It keeps working if you reload the window or close the editor.</p>
      <p>
        <kbd>@</kbd> mentions a file, and <kbd>/</kbd> runs a command.
      </p>
      <Button look="link" onClick={() => act('history')}>
        Resume a past conversation
      </Button>
    </div>
  );
}

export function Activity({ session }: { session: SessionView }): VNode | null {
  const compacting = useSelected(details, (now) => now.compacting);
  const now = useNow();
  const { status, waiting, turn } = session;
  if (status !== 'working' && status !== 'starting') return null;
  const working = compacting ? 'Compacting the conversation…' : (describeSilence(session, now) ?? 'Working…');
  return (
    <div class="activity">
      <Icon name={waiting ? 'watch' : 'loading'} />
      <span>{waiting ? describeWait(waiting, now) : status === 'starting' ? 'Starting Claude…' : working}</span>
      {status === 'working' && !waiting && turn?.outputAt && <Elapsed since={turn.startedAt} />}
    </div>
  );
}

/** A message is in the outbox, then in the queue, then a row, and for a moment can be in two of them. */
export function Pending({ session }: { session: SessionView }): VNode {
  const { items, loaded } = useStore(conversation);
  const queue = useSelected(details, (now) => now.queue).filter(({ id }) => !items.has(id));
  const sending = useStore(outbox).filter(({ id }) => !items.has(id) && !queue.some((queued) => queued.id === id));
  const underWay = useStore(disconnected) ? 'Waiting for the connection' : 'Sending';
  const thenFocus = (work: () => void) => () => {
    work();
    focusMessageBox.fire();
  };
  return (
    <>
      {queue.map((message) => (
        <Waiting key={message.id} message={message} state={isInTurn(session) || !session.live ? 'Queued' : 'Sent'}>
          <Button look="link" onClick={thenFocus(() => attempt(withdraw(message)))}>
            Withdraw
          </Button>
        </Waiting>
      ))}
      {sending.map((message) =>
        message.purpose ? (
          loaded && <MessageEditor key={message.id} edit={message} />
        ) : message.error === undefined ? (
          <Waiting key={message.id} message={message} state={underWay} />
        ) : (
          <Waiting key={message.id} message={message} state="Not sent">
            <span role="alert">{message.error}</span>
            <Button look="link" onClick={thenFocus(() => retry(message))}>
              Retry
            </Button>
            <Button look="link" onClick={thenFocus(() => takeBack(message))}>
              Edit
            </Button>
          </Waiting>
        ),
      )}
    </>
  );
}

function Waiting(props: { message: QueuedMessage; state: string; children?: ComponentChildren }): VNode {
  const { message, state, children } = props;
  return (
    <article class="message waiting" aria-label={state}>
      <Images images={message.images} />
      <Output text={message.text} title="Message" look="prose" />
      <div class="state">
        <Icon name={state === 'Not sent' ? 'error' : 'history'} />
        <strong>{state}</strong>
        {children}
      </div>
    </article>
  );
}
