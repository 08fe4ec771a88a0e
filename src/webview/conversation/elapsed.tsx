import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { isInTurn } from '../../common/kinds';
import { formatDuration } from '../../common/turn-words';
import { facts } from '../state/session';
import { useSelected } from '../state/store';

const SECOND_MS = 1_000;
const MINUTE_MS = 60 * SECOND_MS;

/** To the second for the first hour, so that a time that is running is seen to move. */
export function formatElapsed(ms: number): string {
  if (ms < MINUTE_MS || ms >= 60 * MINUTE_MS) return formatDuration(ms);
  return `${formatDuration(ms)} ${Math.floor((ms % MINUTE_MS) / SECOND_MS)} s`;
}

/** The time since `since`, as it passes. */
export function Elapsed({ since }: { since: number }): VNode {
  const [, rerender] = useState({});
  const ms = Math.max(0, Date.now() - since);
  useEffect(() => {
    const timer = setTimeout(() => rerender({}), SECOND_MS - (ms % SECOND_MS));
    return () => clearTimeout(timer);
  });
  return <span role="timer">{ms >= SECOND_MS && formatElapsed(ms)}</span>;
}

/** Under the newest item of a turn, which came at `at`. While the turn is under way, more may follow. */
export function TurnDuration({ ms, at }: { ms: number; at: number }): VNode | null {
  const isOver = useSelected(facts, ({ session }) => !isInTurn(session) || (session?.turn?.startedAt ?? 0) > at);
  return isOver ? <div class="duration">Worked for {formatElapsed(ms)}</div> : null;
}
