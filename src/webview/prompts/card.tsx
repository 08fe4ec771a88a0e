import type { ComponentChildren, VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { hasCode, messageOf } from '../../protocol/errors';
import type { Prompt } from '../../protocol/session';
import { AnswerPrompt, type Answer } from '../../protocol/sessions';
import { call } from '../host';
import { focusMessageBox } from '../state/view';
import { Icon } from '../ui/controls';
import { Revealed } from '../ui/text';

export type Respond = (answer: Answer) => void;

interface Props {
  prompt: Prompt;
  icon: string;
  title: ComponentChildren;
  children: (respond: Respond) => ComponentChildren;
}

/** The frame of every prompt. It never takes the keyboard, and hands it to the message box when answered. */
export function Card({ prompt, icon, title, children }: Props): VNode {
  const titleId = useId();
  const card = useRef<HTMLDivElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  const respond: Respond = (answer) => {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    if (card.current?.contains(document.activeElement)) focusMessageBox.fire();
    call(AnswerPrompt, { promptId: prompt.id, answer }).catch((cause: unknown) => {
      if (hasCode(cause, 'already-answered')) return;
      setBusy(false);
      setError(messageOf(cause));
    });
  };
  // The second click of a double click would land on the prompt that has moved into this one's place.
  const ignoreRepeat = (event: MouseEvent): void => {
    if (event.detail > 1 && event.target instanceof Element && event.target.closest('button')) event.stopPropagation();
  };

  return (
    <div
      class="prompt"
      role="group"
      aria-labelledby={titleId}
      aria-busy={busy}
      ref={card}
      onClickCapture={ignoreRepeat}
    >
      <div class="title" id={titleId}>
        <Icon name={icon} />
        <span>{title}</span>
      </div>
      {prompt.alsoEditedBy?.length ? <Warning text={`Also edited by ${prompt.alsoEditedBy.join(', ')}.`} /> : null}
      {children(respond)}
      {error && (
        <div role="alert">
          <Warning text={error} />
        </div>
      )}
    </div>
  );
}

export function Warning({ text }: { text: string }): VNode {
  return (
    <div class="note warning">
      <Icon name="warning" label="Warning" />
      <span>
        <Revealed text={text} />
      </span>
    </div>
  );
}
