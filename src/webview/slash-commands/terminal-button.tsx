import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TakeToTerminal } from '../../protocol/slash-commands';
import { call } from '../host';
import { attempt } from '../state/session';
import { draft } from '../state/unsent';
import { Button } from '../ui/controls';
import { answer } from './state';

/** Moves the session to a terminal, with the command typed in. */
export function TerminalButton(props: { command: string; label: string; look?: 'primary' }): VNode {
  const { command, label, look } = props;
  const [isMoving, setMoving] = useState(false);
  const move = async (): Promise<void> => {
    if (isMoving) return;
    setMoving(true);
    if (!(await call(TakeToTerminal, { command }).finally(() => setMoving(false)))) return;
    answer.set(null);
    if (draft.value.text.trim() === command) draft.patch({ text: '' });
  };
  return (
    <Button look={look} aria-disabled={isMoving} onClick={() => attempt(move())}>
      {isMoving ? 'Waiting to Move…' : label}
    </Button>
  );
}
