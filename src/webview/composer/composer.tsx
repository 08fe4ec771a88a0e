import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { isInTurn } from '../../common/kinds';
import type { SessionView } from '../../protocol/session';
import { submitDraft } from '../slash-commands/run';
import { attempt, failure } from '../state/session';
import { useStore } from '../state/store';
import { draft, interrupt } from '../state/unsent';
import { focusMessageBox, jumpToLatest } from '../state/view';
import { IconButton, Images } from '../ui/controls';
import { attach, IMAGE_TYPES } from './attach';
import { ContextChip } from './chip';
import { MessageBox } from './message-box';
import { Settings, Usage } from './settings';
import { ShellHint } from './shell';

export function Composer({ session, trusted }: { session?: SessionView; trusted: boolean }): VNode {
  const { text, images } = useStore(draft);
  const picker = useRef<HTMLInputElement>(null);
  const inTurn = isInTurn(session);
  const canSend = trusted && (text.trim() !== '' || images.length > 0);

  const send = (): void => {
    if (!canSend) return;
    failure.set(null);
    submitDraft();
    jumpToLatest.fire();
    focusMessageBox.fire();
  };
  const stop = (): void => {
    if (inTurn) attempt(interrupt());
    focusMessageBox.fire();
  };
  const onPicked = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    attempt(attach(Array.from(currentTarget.files ?? [])));
    currentTarget.value = '';
  };

  return (
    <div class="composer">
      <Images
        images={images}
        onRemove={(image) => draft.patch({ images: images.filter((other) => other !== image) })}
      />
      <ShellHint />
      <ContextChip text={text} />
      <MessageBox placeholder={placeholderOf(session)} onSend={send} onEscape={stop} />
      <div class="toolbar">
        <input type="file" hidden multiple accept={IMAGE_TYPES.join()} ref={picker} onChange={onPicked} />
        <IconButton icon="attach" label="Attach images" onClick={() => picker.current?.click()} />
        <div class="pickers">{session && <Settings session={session} />}</div>
        <span class="spacer" />
        {session && <Usage session={session} />}
        {inTurn && <IconButton icon="stop-circle" label="Interrupt" title="Interrupt (Escape)" onClick={stop} />}
        <IconButton
          class="icon send"
          icon="arrow-up"
          label="Send"
          title="Send (Enter)"
          disabled={!canSend}
          onClick={send}
        />
      </div>
    </div>
  );
}

function placeholderOf(session: SessionView | undefined): string {
  if (isInTurn(session)) return 'Queue a message';
  return session && !session.live && !session.wakesOnMessage ? 'Send a message to resume' : 'Message Claude';
}
