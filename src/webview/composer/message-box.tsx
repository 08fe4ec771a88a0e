import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { answer, lastCommand } from '../slash-commands/state';
import { conversation, details } from '../state/conversation';
import { attempt } from '../state/session';
import { useEvent, useSelected } from '../state/store';
import { draft } from '../state/unsent';
import { focusMessageBox } from '../state/view';
import { isComposing } from '../ui/text';
import { attach } from './attach';
import { CompletionList, LIST_ID, optionId, useCompletions } from './completions';
import { triggerAt, type Completion } from './trigger';

interface Props {
  placeholder: string;
  onSend: () => void;
  onEscape: () => void;
}

export function MessageBox({ placeholder, onSend, onEscape }: Props): VNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const text = useSelected(draft, (now) => now.text);
  /** Where the user last typed; unset once they move away or dismiss the suggestions. */
  const [caret, setCaret] = useState<number>();
  const [choice, setChoice] = useState(0);
  const recalled = useRef(-1);
  /** Enter or Tab, pressed on a list that was still that of an earlier word. */
  const earlyKey = useRef<string>(undefined);
  const trigger = caret === undefined ? undefined : triggerAt(text, caret);
  const { completions, isCurrent, error } = useCompletions(trigger);
  const selected = Math.min(choice, completions.length - 1);

  useFocus(box);
  useLayoutEffect(() => {
    if (caret !== undefined && box.current?.selectionEnd !== caret) box.current?.setSelectionRange(caret, caret);
  }, [caret]);

  const write = (next: string, at?: number): void => {
    earlyKey.current = undefined;
    draft.patch({ text: next });
    setCaret(at);
    setChoice(0);
  };
  const take = (completion: Completion): void => {
    if (!trigger) return;
    box.current?.setSelectionRange(trigger.start, trigger.end);
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- Nothing else makes an edit that Undo takes back.
    document.execCommand('insertText', false, completion.text);
  };

  /** Up and Down go through earlier messages, from an empty box and until the user edits one. */
  const recall = (step: number, { selectionStart }: HTMLTextAreaElement): boolean => {
    const earlier = earlierMessages();
    if (text === '') recalled.current = -1;
    else if (text !== earlier[recalled.current]) return false;
    const linesInTheWay = (step > 0 ? text.slice(0, selectionStart) : text.slice(selectionStart)).includes('\n');
    const index = recalled.current + step;
    if (linesInTheWay || index < -1 || index >= earlier.length) return false;
    recalled.current = index;
    write(earlier[index] ?? '');
    return true;
  };

  /** Whether the key was used. */
  const press = (key: string, target: HTMLTextAreaElement): boolean => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[key];
    const completion = isCurrent ? completions[selected] : undefined;
    // Enter after a command that is typed out sends it.
    const completes = completion && (key === 'Tab' || (key === 'Enter' && completion.text.trim() !== text));
    if (completes) take(completion);
    else if (!isCurrent && completions.length > 0 && (key === 'Tab' || key === 'Enter')) earlyKey.current = key;
    else if (step && completions.length > 0) setChoice((selected + step + completions.length) % completions.length);
    else if (step) return recall(-step, target);
    else if (key === 'Escape' && (completions.length > 0 || error)) setCaret(undefined);
    else if (key === 'Escape' && answer.value) answer.set(null);
    else if (key === 'Escape') onEscape();
    else if (key === 'Enter') onSend();
    else return false;
    return true;
  };

  useEffect(() => {
    const key = earlyKey.current;
    if (!isCurrent || !key) return;
    earlyKey.current = undefined;
    if (trigger && !error && box.current) press(key, box.current);
  });

  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }): void => {
    if (isComposing(event)) return;
    if (['ArrowLeft', 'ArrowRight', 'Home', 'End'].includes(event.key)) setCaret(undefined);
    if (event.shiftKey || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== 'Enter')) return;
    if (press(event.key, event.currentTarget)) event.preventDefault();
  };
  const onPaste = (event: ClipboardEvent): void => {
    // Office programs put a picture of the copied text beside it.
    const { files, types } = event.clipboardData ?? new DataTransfer();
    if (files.length === 0 || (types.includes('text/plain') && types.includes('text/html'))) return;
    event.preventDefault();
    attempt(attach(Array.from(files)));
  };

  const listed = completions.length > 0;
  return (
    <>
      {listed && <CompletionList completions={completions} selected={selected} onTake={take} />}
      {error && <div class="completions muted">{error}</div>}
      <div class="growing" data-text={text}>
        <textarea
          ref={box}
          rows={1}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={listed ? LIST_ID : undefined}
          aria-activedescendant={listed ? optionId(selected) : undefined}
          placeholder={placeholder}
          value={text}
          onInput={({ currentTarget }) => write(currentTarget.value, currentTarget.selectionEnd)}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          onClick={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
        />
      </div>
    </>
  );
}

/** Focuses the box when the panel is focused with nothing in it chosen. It never takes the focus from elsewhere. */
function useFocus(box: { current: HTMLTextAreaElement | null }): void {
  const focus = (): void => box.current?.focus();
  useEvent(focusMessageBox.on, focus);
  useEffect(() => {
    let pressing = false;
    const focusIfIdle = (): void => {
      if (!pressing && document.hasFocus() && document.activeElement === document.body) focus();
    };
    const listening = new AbortController();
    const { signal } = listening;
    window.addEventListener('pointerdown', () => (pressing = true), { signal });
    window.addEventListener('pointerup', () => (pressing = false), { signal });
    window.addEventListener('focus', focusIfIdle, { signal });
    focusIfIdle();
    return () => listening.abort();
  }, []);
}

/** Newest first, each once. */
function earlierMessages(): string[] {
  const sent = [...conversation.value.items.values()].flatMap((item) =>
    (item.kind === 'user' && !item.parent) || item.kind === 'shell' ? item : [],
  );
  const texts = [...sent, ...details.value.queue].map(({ text }) => text);
  return [...new Set([lastCommand.value, ...texts.reverse()])].filter(Boolean);
}
