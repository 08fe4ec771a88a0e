// The frame of a command's answer, and what most answers need inside it.
import type { RenderableProps, VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../protocol/errors';
import { useMask } from '../state/session';
import { focusMessageBox } from '../state/view';
import { Icon, IconButton } from '../ui/controls';
import { answer } from './state';

export function closeAnswer(): void {
  answer.set(null);
  focusMessageBox.fire();
}

/** With `isBrief`, the title is a sentence and there is nothing to scroll. */
export function Card({ title, isBrief, children }: RenderableProps<{ title: string; isBrief?: boolean }>): VNode {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape') return;
    event.stopPropagation();
    closeAnswer();
  };
  return (
    <section class="answer" aria-label={title} onKeyDown={onKeyDown}>
      <header>
        {isBrief ? <p>{title}</p> : <h2>{title}</h2>}
        <IconButton icon="close" label="Close" title="Close (Escape)" onClick={closeAnswer} />
      </header>
      {children && (
        <div class="body" tabIndex={isBrief ? undefined : 0}>
          {children}
        </div>
      )}
    </section>
  );
}

export interface Loaded<Value> {
  value?: Value;
  error?: string;
}

/** Loads once, and again at each call of the function that it gives. The last value stays meanwhile. */
export function useLoaded<Value>(load: () => Promise<Value>): [Loaded<Value>, () => Promise<void>] {
  const [loaded, setLoaded] = useState<Loaded<Value>>({});
  const reload = (): Promise<void> =>
    load().then(
      (value) => setLoaded({ value }),
      (error: unknown) => setLoaded({ error: messageOf(error) }),
    );
  useEffect(() => void reload(), []);
  return [loaded, reload];
}

/** Stands in for a value that has not come. */
export function Progress({ value, error }: Loaded<unknown>): VNode | null {
  if (error !== undefined) return <Problem text={error} />;
  return value === undefined ? (
    <p class="muted">
      <Icon name="loading" /> Asking Claude…
    </p>
  ) : null;
}

export function Problem({ text, icon = 'error' }: { text: string; icon?: 'error' | 'warning' }): VNode {
  const line = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => line.current?.scrollIntoView({ block: 'nearest' }), [text]);
  return (
    <p class="note" ref={line}>
      <Icon name={icon} label={icon} />
      <span>{useMask()(text)}</span>
    </p>
  );
}
