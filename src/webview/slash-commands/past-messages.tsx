import type { VNode } from 'preact';
import { oneLine } from '../../common/text';
import type { Item } from '../../protocol/conversation';
import { OfferRewind } from '../../protocol/panel';
import { beginEdit } from '../conversation/edits';
import { rewindPointsOf } from '../conversation/rewind-points';
import { call } from '../host';
import { conversation } from '../state/conversation';
import { attempt } from '../state/session';
import { useStore } from '../state/store';
import { currentMatch } from '../state/view';
import { Button } from '../ui/controls';
import { Card, closeAnswer } from './card';

const LINE_LENGTH = 120;
/** Earlier ones have the same controls in the conversation. */
const MAX_LISTED = 30;

export function PastMessages(): VNode {
  const { items } = useStore(conversation);
  const messages = [...items.values()].flatMap((item) => (item.kind === 'user' && !item.parent ? item : []));
  const choose = (work: Promise<unknown>): void => {
    closeAnswer();
    attempt(work);
  };
  if (messages.length === 0) return <Card title="There is no message to go back to yet." isBrief />;
  return (
    <Card title="Go back to a message">
      <ul>
        {messages
          .slice(-MAX_LISTED)
          .reverse()
          .map((item) => (
            <li key={item.id} aria-label={oneLine(item.text, LINE_LENGTH)}>
              <div class="text">{oneLine(item.text, LINE_LENGTH)}</div>
              <div class="choices">
                <Button onClick={() => choose(edit(item))}>Edit</Button>
                <Button onClick={() => choose(call(OfferRewind, { points: rewindPointsOf(items.values(), item.id) }))}>
                  Rewind Files
                </Button>
              </div>
            </li>
          ))}
      </ul>
    </Card>
  );
}

/** The editor takes the message's place, which may be far out of view. An empty match of Find scrolls there. */
async function edit(item: Item): Promise<void> {
  currentMatch.set({ query: '', key: item.id, nth: 0 });
  await beginEdit(item, 'edit').finally(() => currentMatch.set(null));
}
