// The editor's file or selection that goes with the next message.
import { takesContext } from '../../common/editor-context';
import type { Chip } from '../../protocol/panel';
import { Store } from './store';

const MAX_REMOVED = 50;

export const offeredChip = new Store<Chip | undefined>(undefined);
/** The key of the chip that the user has removed last. It is stored with the draft. */
export const removedChip = new Store<string | undefined>(undefined);
/** The keys of all removed chips, the oldest first, so that a look at another file brings none back. */
const removedKeys = new Set<string>();

removedChip.onChange((key) => {
  if (key) removedKeys.add(key);
  for (const oldest of [...removedKeys].slice(0, -MAX_REMOVED)) removedKeys.delete(oldest);
});

// Selecting something else in the same file ends a removal, which is how the user gets a chip back.
let previous: Chip | undefined;
offeredChip.onChange((chip) => {
  if (previous && chip?.context.path === previous.context.path && chip.key !== previous.key) {
    removedKeys.delete(previous.key);
    if (removedChip.value === previous.key) removedChip.set(undefined);
  }
  previous = chip ?? previous;
});

/** The chip of a message with this text: what the box shows, and what Send takes. */
export function chipFor(text: string): Chip | undefined {
  const chip = offeredChip.value;
  return chip && !removedKeys.has(chip.key) && takesContext(text) ? chip : undefined;
}
