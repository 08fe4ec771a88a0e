import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { offerFor, type Offer } from './offers';
import { type Completion, type Trigger } from './trigger';

export const LIST_ID = 'completions';
export const optionId = (index: number): string => `completion-${index}`;

/** The completions of an earlier word stay on show until the next arrive. They are not `isCurrent`, and cannot be taken. */
export function useCompletions(trigger: Trigger | undefined): Offer & { isCurrent: boolean } {
  const [offer, setOffer] = useState<Offer & { word?: string }>({ completions: [] });
  const word = trigger && trigger.sign + trigger.query;
  useEffect(() => {
    let current = true;
    void offerFor(trigger).then((next) => current && setOffer({ ...next, word }));
    return () => void (current = false);
  }, [word]);
  return { ...(trigger ? offer : { completions: [] }), isCurrent: offer.word === word };
}

interface Props {
  completions: Completion[];
  selected: number;
  onTake: (completion: Completion) => void;
}

export function CompletionList({ completions, selected, onTake }: Props): VNode {
  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    list.current?.children[selected]?.scrollIntoView({ block: 'nearest' });
  }, [selected]);
  return (
    // Pressing an option must leave the keyboard in the message box.
    <ul
      class="completions"
      id={LIST_ID}
      role="listbox"
      aria-label="Suggestions"
      ref={list}
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.map((completion, index) => (
        <li id={optionId(index)} role="option" aria-selected={index === selected} onClick={() => onTake(completion)}>
          <span class="label">{completion.label}</span>{' '}
          <span class="detail" title={completion.detail}>
            {completion.detail}
          </span>
        </li>
      ))}
    </ul>
  );
}
