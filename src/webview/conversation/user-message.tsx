import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { contextLabel } from '../../common/editor-context';
import type { Item } from '../../protocol/conversation';
import type { SentContext } from '../../protocol/editor-context';
import { OfferRewind } from '../../protocol/panel';
import { call } from '../host';
import { conversation } from '../state/conversation';
import { attempt, facts } from '../state/session';
import { useSelected } from '../state/store';
import { outbox } from '../state/unsent';
import type { Found } from '../state/view';
import { FileLink, HoverActions, Icon, IconButton, Images } from '../ui/controls';
import { beginEdit, editOf } from './edits';
import { MessageEditor } from './message-editor';
import { Output } from './output';
import { rewindPointsOf } from './rewind-points';

export function UserMessage({ item, found }: { item: Extract<Item, { kind: 'user' }>; found?: Found }): VNode {
  const edit = useSelected(outbox, (messages) => editOf(messages, item.id));
  const canEdit = useSelected(facts, ({ session }) => session?.kind === 'direct');
  const article = useRef<HTMLElement>(null);
  const wasClosed = useRef(false);
  useLayoutEffect(() => {
    if (wasClosed.current) article.current?.querySelector<HTMLElement>('.hover-actions > :nth-child(2)')?.focus();
    wasClosed.current = false;
  }, [edit]);
  if (edit) return <MessageEditor edit={edit} original={item.text} onClose={() => (wasClosed.current = true)} />;

  const rewind = (): void =>
    attempt(call(OfferRewind, { points: rewindPointsOf(conversation.value.items.values(), item.id) }));
  return (
    <article class="message" aria-label={item.parent ? 'Instructions' : 'You'} ref={article}>
      <Images images={item.images} />
      <Output text={item.text} title="Message" look="prose" found={found} />
      {item.context && <Context {...item.context} />}
      <HoverActions text={() => item.text} label="Copy message">
        {!item.parent && (
          <>
            {canEdit && (
              <IconButton icon="edit" label="Edit this message" onClick={() => attempt(beginEdit(item, 'edit'))} />
            )}
            <IconButton
              icon="repo-forked"
              label="Fork at this message"
              onClick={() => attempt(beginEdit(item, 'fork'))}
            />
            <IconButton icon="discard" label="Rewind files to before this message" onClick={rewind} />
          </>
        )}
      </HoverActions>
    </article>
  );
}

/** What of the editor went with the message. */
function Context(context: SentContext): VNode {
  const { path, lines, cell } = context;
  return (
    <div class="sent-context muted">
      <Icon name={lines ? 'list-selection' : 'file'} label={lines ? 'With the selection' : 'With the name of'} />{' '}
      <FileLink to={{ path, line: cell ? undefined : lines?.[0] }}>{contextLabel(context)}</FileLink>
    </div>
  );
}
