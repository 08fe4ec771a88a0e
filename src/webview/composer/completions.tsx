import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { GetCatalog, SuggestFiles, type Catalog } from '../../protocol/direct';
import { messageOf } from '../../protocol/errors';
import { call } from '../host';
import { commandCompletions, fileCompletion, type Completion, type Trigger } from './trigger';

export const LIST_ID = 'completions';
export const optionId = (index: number): string => `completion-${index}`;

interface Offer {
  completions: Completion[];
  /** What they are for. Those for an earlier word stay on show until the next arrive, and cannot be taken. */
  word?: string;
  error?: string;
}

const NOTHING: Offer = { completions: [] };

export function useCompletions(trigger: Trigger | undefined): Offer & { isCurrent: boolean } {
  const [offer, setOffer] = useState(NOTHING);
  const word = trigger && trigger.sign + trigger.query;
  /** Asked for once for each command that is typed, and not at each of its keys. */
  const catalog = useRef<Promise<Catalog>>(undefined);
  const completionsFor = async ({ sign, query }: Trigger): Promise<Completion[]> => {
    if (sign === '@') return (await call(SuggestFiles, { query })).map(fileCompletion);
    return commandCompletions((await (catalog.current ??= call(GetCatalog, {}))).commands, query);
  };
  useEffect(() => {
    if (!trigger || offer.error) catalog.current = undefined;
    if (!trigger) return setOffer(NOTHING);
    let current = true;
    completionsFor(trigger).then(
      (completions) => current && setOffer({ completions, word }),
      (error: unknown) => current && setOffer({ completions: [], word, error: messageOf(error) }),
    );
    return () => void (current = false);
  }, [word]);
  return { ...(trigger ? offer : NOTHING), isCurrent: offer.word === word };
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
          <span class="label">{completion.label}</span> <span class="detail">{completion.detail}</span>
        </li>
      ))}
    </ul>
  );
}
