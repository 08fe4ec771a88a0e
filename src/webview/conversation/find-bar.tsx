import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { hostEvents } from '../host';
import { conversation, loadOlder } from '../state/conversation';
import { attempt } from '../state/session';
import { useEvent, useSelected, useStore } from '../state/store';
import { currentMatch, focusMessageBox, setUnfolded } from '../state/view';
import { IconButton } from '../ui/controls';
import { isComposing } from '../ui/text';
import type { Row } from './rows';
import { countIn, textsOf } from './search';

export function FindBar({ rows }: { rows: Row[] }): VNode | null {
  /** Counts the requests to find, since each one takes the keyboard back; 0 while closed. */
  const [opened, setOpened] = useState(0);
  useEvent(hostEvents.on, ({ type }) => type === 'find' && setOpened((count) => count + 1));
  const close = (): void => {
    setOpened(0);
    currentMatch.set(null);
    focusMessageBox.fire();
  };
  return opened > 0 ? <OpenFindBar rows={rows} opened={opened} onClose={close} /> : null;
}

function OpenFindBar({ rows, opened, onClose }: { rows: Row[]; opened: number; onClose: () => void }): VNode {
  const input = useRef<HTMLInputElement>(null);
  const [query, setQuery] = useState('');
  /** A step back is waiting for an earlier page that has a match. */
  const [searchingOlder, setSearchingOlder] = useState(false);
  const older = useSelected(conversation, (now) => now.older);
  const current = useStore(currentMatch);
  const matches = useMatches(rows, query);
  const position = matches.findIndex(({ row, nth }) => row.key === current?.key && nth === current.nth);

  const goTo = (index: number): void => {
    const match = matches.at(index % matches.length);
    if (match) setUnfolded([...match.row.parents, match.row.item.id], true);
    currentMatch.set(match ? { query, key: match.row.key, nth: match.nth } : null);
  };
  const back = (): void => {
    const needsOlder = position <= 0 && older !== null && query !== '';
    setSearchingOlder(needsOlder);
    if (needsOlder) attempt(loadOlder());
    else goTo(Math.max(position, 0) - 1);
  };

  useLayoutEffect(() => {
    input.current?.focus();
    input.current?.select();
  }, [opened]);
  useLayoutEffect(() => {
    setSearchingOlder(false);
    goTo(-1);
  }, [query]);
  useEffect(() => {
    if (searchingOlder) back();
  }, [older]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (isComposing(event)) return;
    if (event.key === 'Escape') onClose();
    if (event.key !== 'Enter' || event.target !== input.current) return;
    if (event.shiftKey) goTo(position + 1);
    else back();
  };
  const more = older === null ? '' : '+';
  const none = more ? 'Enter searches earlier turns' : 'No results';
  const count = matches.length > 0 ? `${matches.length - Math.max(position, 0)} of ${matches.length}${more}` : none;
  return (
    <div class="find" role="search" onKeyDown={onKeyDown}>
      <input
        ref={input}
        aria-label="Find"
        placeholder="Find"
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <span role="status">{searchingOlder ? 'Searching…' : query && count}</span>
      <IconButton icon="arrow-up" label="Earlier match (Enter)" onClick={back} />
      <IconButton icon="arrow-down" label="Later match (Shift+Enter)" onClick={() => goTo(position + 1)} />
      <IconButton icon="close" label="Close (Escape)" onClick={onClose} />
    </div>
  );
}

/** Every match, oldest first. While a reply streams, only that reply is searched again. */
function useMatches(rows: Row[], query: string): { row: Row; nth: number }[] {
  const counts = useMemo(() => new WeakMap<object, number>(), [query]);
  return useMemo(
    () =>
      rows.flatMap((row) => {
        const source = row.part ?? row.item;
        const length = counts.get(source) ?? countIn(textsOf(row), query);
        counts.set(source, length);
        return Array.from({ length }, (_, nth) => ({ row, nth }));
      }),
    [rows, counts],
  );
}
