// What the card of a shell command shows while the command runs, or has run in the background.
import type { VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { plainOutput, revealControls } from '../../common/text';
import type { Command } from '../../protocol/conversation';
import { messageOf } from '../../protocol/errors';
import { ReadCommandOutput, SendToBackground, type CommandOutput } from '../../protocol/turns';
import { call } from '../host';
import { details } from '../state/conversation';
import { attempt, useMask } from '../state/session';
import { useSelected } from '../state/store';
import { focusMessageBox } from '../state/view';
import { Button, HoverActions } from '../ui/controls';
import { Elapsed, formatElapsed } from './elapsed';
import type { ToolItem } from './todos';

/** Under a card that is folded. */
const FOLDED_LINES = 5;
const RETRY_MS = 5_000;

/** A command in the foreground is over once its call has a result. */
export function useCommand({ id, result }: ToolItem): Command | undefined {
  const command = useSelected(details, ({ commands }) => commands?.find(({ callId }) => callId === id));
  return command?.background || !result ? command : undefined;
}

export function CommandTime({ command: { startedAt, endedAt, background } }: { command: Command }): VNode {
  return (
    <span class="aside">
      {background && <span class="where">background · </span>}
      {endedAt ? formatElapsed(endedAt - startedAt) : <Elapsed since={startedAt} />}
    </span>
  );
}

/** The end of its output. `brief` is for a card that is folded. */
export function LiveCommand({ command, brief }: { command: Command; brief?: boolean }): VNode {
  const { callId, background } = command;
  const box = useRef<HTMLDivElement>(null);
  const { output, error } = useOutput(command, useIsOnScreen(box));
  const mask = useMask();
  const text = useMemo(() => {
    // The cut may have left half a secret, which the mask would not recognise.
    const whole = output?.truncated ? output.text.replace(/^\S*[^\n]{0,500}\n|^\S*/, '') : (output?.text ?? '');
    return mask(revealControls(plainOutput(whole))).trimEnd();
  }, [output, mask]);
  const toBackground = (): void => {
    attempt(call(SendToBackground, { callId }));
    // The button is about to go.
    focusMessageBox.fire();
  };
  return (
    <div class="live-command" ref={box}>
      {text && (
        <div class="output code">
          {/* In a reversed column, the view stays at the end until the user scrolls. */}
          <div
            class={brief ? 'end brief' : 'end'}
            role="group"
            aria-label="Output so far"
            tabIndex={brief ? undefined : 0}
          >
            <div class="content">{brief ? text.split('\n').slice(-FOLDED_LINES).join('\n') : text}</div>
          </div>
          <HoverActions text={() => text} label="Copy" />
        </div>
      )}
      <div class="state">
        {error ?? (output && !text && <span>{command.endedAt ? 'It printed nothing.' : 'No output yet.'}</span>)}
        {!brief && output?.truncated && <span>Only the end of the output is shown.</span>}
        {!background && (
          <Button look="link" onClick={toBackground}>
            Send to background
          </Button>
        )}
      </div>
    </div>
  );
}

/** Each read is journaled, so it asks only while the output can be seen, and only as often as the supervisor says. */
function useOutput({ callId, endedAt }: Command, isSeen: boolean): { output?: CommandOutput; error?: string } {
  const [state, setState] = useState<{ output?: CommandOutput; error?: string }>({});
  useEffect(() => {
    if (!isSeen) return;
    let timer: number | undefined;
    let stopped = false;
    const read = async (): Promise<void> => {
      let nextInMs: number | null = RETRY_MS;
      try {
        const output = await call(ReadCommandOutput, { callId });
        if (output && !stopped) setState({ output });
        nextInMs = output?.nextInMs ?? null;
      } catch (error) {
        if (!stopped) setState(({ output }) => ({ output, error: `Its output cannot be read. ${messageOf(error)}` }));
      }
      if (nextInMs !== null && !stopped) timer = setTimeout(() => void read(), nextInMs);
    };
    void read();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [callId, endedAt, isSeen]);
  return state;
}

function useIsOnScreen(element: { current: HTMLElement | null }): boolean {
  const [isOnScreen, setIsOnScreen] = useState(false);
  useEffect(() => {
    let intersects = false;
    const update = (): void => setIsOnScreen(intersects && !document.hidden);
    const observer = new IntersectionObserver((entries) => {
      intersects = entries.at(-1)?.isIntersecting ?? false;
      update();
    });
    if (element.current) observer.observe(element.current);
    document.addEventListener('visibilitychange', update);
    return () => {
      observer.disconnect();
      document.removeEventListener('visibilitychange', update);
    };
  }, []);
  return isOnScreen;
}
