import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { contextLabel } from '../../common/editor-context';
import { isInTurn } from '../../common/kinds';
import type { Outgoing } from '../../protocol/panel';
import { facts } from '../state/session';
import { useSelected } from '../state/store';
import { takeBack } from '../state/unsent';
import { focusMessageBox } from '../state/view';
import { Button, Icon, Images } from '../ui/controls';
import { isComposing } from '../ui/text';
import { changeEdit, discardEdit, justBegun, progress, purposeOf, sendEdit, type Way } from './edits';

/** Saving copies every image, which is too slow to do at each key. */
const SAVE_WITH_IMAGES_MS = 500;

const LABELS: Record<Way, string> = { edit: 'Send', editWithFiles: 'Send and Rewind Files', fork: 'Send in a Fork' };

interface Props {
  edit: Outgoing;
  /** The message as it was sent. Missing when it is not on show, as after another window has gone back. */
  original?: string;
  onClose?: () => void;
}

/** Takes a past message's place while the user changes it. Nothing happens to the conversation until they send it. */
export function MessageEditor({ edit, original, onClose = () => focusMessageBox.fire() }: Props): VNode {
  const { id, images, context } = edit;
  const [text, write, save] = useSavedText(edit);
  const { sending = false, error } = useSelected(progress, (all) => all[id]) ?? {};
  const canGoBack = useSelected(facts, ({ session }) => session?.kind === 'direct');
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (justBegun.value !== id) return;
    justBegun.set(null);
    form.current?.querySelector('textarea')?.focus();
  }, []);

  const main = canGoBack && purposeOf(edit) === 'edit' ? 'edit' : 'fork';
  const ways: Way[] =
    main === 'fork' ? ['fork'] : original === undefined ? ['edit'] : ['edit', 'editWithFiles', 'fork'];
  const isEmpty = text.trim() === '' && images.length === 0;
  const submit = (way: Way): void => {
    if (!sending && !isEmpty) void sendEdit(id, { text, images, context }, way);
  };
  const close = (): void => {
    if (sending) return;
    discardEdit(id);
    onClose();
  };
  const moveToBox = (): void => {
    if (sending) return;
    takeBack({ ...edit, text });
    close();
  };
  const contextName = context && contextLabel({ path: context.path, ...context.selection });
  const removeContext = (): void => {
    changeEdit(id, { context: undefined });
    form.current?.querySelector('textarea')?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event) || event.shiftKey || event.altKey) return;
    if (event.key === 'Enter') submit(main);
    else if (event.key !== 'Escape') return;
    else if (text === original) close();
    // One key must not throw away what the user has typed.
    else form.current?.querySelector<HTMLElement>('.actions > :last-child')?.focus();
    event.preventDefault();
  };

  return (
    <div class="message-editor" role="group" aria-label="Edit of a past message" aria-busy={sending} ref={form}>
      <Images images={images} onRemove={(image) => changeEdit(id, { images: images.filter((one) => one !== image) })} />
      <div class="growing" data-text={text}>
        <textarea
          rows={1}
          aria-label="Edited text"
          readOnly={sending}
          value={text}
          onInput={({ currentTarget }) => write(currentTarget.value)}
          onKeyDown={onKeyDown}
          onBlur={save}
        />
      </div>
      {contextName && (
        <button type="button" class="chip" aria-label={`Remove ${contextName} from the edit`} onClick={removeContext}>
          <Icon name={context.selection ? 'list-selection' : 'file'} />
          <span class="name">
            <bdi dir="ltr">{contextName}</bdi>
          </span>
          <Icon name="close" />
        </button>
      )}
      <Consequence main={main} isOnShow={original !== undefined} />
      {error && (
        <div class="note error" role="alert">
          <Icon name="error" label="error" />
          <span>{error}</span>
        </div>
      )}
      <div class="actions">
        {ways.map((way) => (
          <Button
            look={way === main ? 'primary' : 'secondary'}
            disabled={isEmpty}
            aria-disabled={sending}
            onClick={() => submit(way)}
          >
            {LABELS[way]}
          </Button>
        ))}
        {(error !== undefined || original === undefined) && (
          <Button aria-disabled={sending} onClick={moveToBox}>
            Move to Message Box
          </Button>
        )}
        <Button aria-disabled={sending} onClick={close}>
          {text === original ? 'Cancel' : 'Discard'}
        </Button>
      </div>
    </div>
  );
}

function Consequence({ main, isOnShow }: { main: Way; isOnShow: boolean }): VNode {
  const inTurn = useSelected(facts, ({ session }) => isInTurn(session));
  const sentences =
    main === 'fork'
      ? ['A new session gets what came before this message. It works on the same files.']
      : [
          !isOnShow && 'You began this edit of an earlier message.',
          `Send ${inTurn ? 'interrupts Claude, and ' : ''}abandons all that followed the message.`,
        ];
  return <p class="muted">{sentences.filter(Boolean).join(' ')}</p>;
}

function useSavedText({
  id,
  text: saved,
  images,
}: Outgoing): [text: string, write: (text: string) => void, save: () => void] {
  const [text, setText] = useState(saved);
  const unsaved = useRef<{ text: string; timer: number }>(undefined);
  const save = (): void => {
    if (!unsaved.current) return;
    clearTimeout(unsaved.current.timer);
    changeEdit(id, { text: unsaved.current.text });
    unsaved.current = undefined;
  };
  // A row that scrolls far out of view is taken off the page.
  useEffect(() => save, []);
  const write = (next: string): void => {
    setText(next);
    clearTimeout(unsaved.current?.timer);
    unsaved.current = { text: next, timer: setTimeout(save, SAVE_WITH_IMAGES_MS) };
    if (images.length === 0) save();
  };
  return [text, write, save];
}
