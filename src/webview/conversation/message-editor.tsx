import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { contextLabel } from '../../common/editor-context';
import { isInTurn } from '../../common/kinds';
import type { Outgoing } from '../../protocol/panel';
import { parseCommand } from '../slash-commands/run';
import { facts } from '../state/session';
import { useSelected } from '../state/store';
import { TypingSaver } from '../state/typing-saver';
import { takeBack } from '../state/unsent';
import { focusMessageBox } from '../state/view';
import { Button, Icon, Images } from '../ui/controls';
import { isComposing } from '../ui/text';
import { changeEdit, discardEdit, justBegun, progress, sendEdit, type Way } from './edits';

const LABELS: Record<Way, string> = { edit: 'Send', editWithFiles: 'Send and Rewind Files', fork: 'Send in a Fork' };
/** What a rewind would change is known only once the turn has ended, so declining it does not bring the turn back. */
const LABELS_IN_TURN = { ...LABELS, editWithFiles: 'Interrupt, Rewind Files and Send' };

const COMPACTION_GOES = 'The compaction is undone. The reply just before it usually goes too.';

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
  const inTurn = useSelected(facts, ({ session }) => isInTurn(session));
  const form = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (justBegun.value !== id) return;
    justBegun.set(null);
    form.current?.querySelector('textarea')?.focus();
  }, []);

  const main = canGoBack && edit.purpose === 'edit' ? 'edit' : 'fork';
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
      <Consequence main={main} original={original} inTurn={inTurn} />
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
            {(inTurn ? LABELS_IN_TURN : LABELS)[way]}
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

function Consequence({ main, original, inTurn }: { main: Way; original?: string; inTurn: boolean }): VNode {
  const sentences =
    main === 'fork'
      ? ['A new session gets what came before this message. It works on the same files.']
      : [
          original === undefined && 'You began this edit of an earlier message.',
          `Send ${inTurn ? 'interrupts Claude, and ' : ''}abandons all that followed the message.`,
        ];
  if (parseCommand(original ?? '').name === 'compact') sentences.push(COMPACTION_GOES);
  return <p class="muted">{sentences.filter(Boolean).join(' ')}</p>;
}

function useSavedText({
  id,
  text: saved,
  images,
}: Outgoing): [text: string, write: (text: string) => void, save: () => void] {
  const [text, setText] = useState(saved);
  const [saver] = useState(() => new TypingSaver());
  // A row that scrolls far out of view is taken off the page.
  useEffect(() => saver.flush, []);
  const write = (next: string): void => {
    setText(next);
    saver.schedule(() => changeEdit(id, { text: next }), images.length > 0);
  };
  return [text, write, saver.flush];
}
