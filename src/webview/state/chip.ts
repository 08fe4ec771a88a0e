// The editor's file or selection that goes with the next message.
import { takesContext } from '../../common/editor-context';
import type { Chip } from '../../protocol/panel';
import { Store } from './store';

export const offeredChip = new Store<Chip | undefined>(undefined);
/** The key of the chip that the user has removed. */
export const removedChip = new Store<string | undefined>(undefined);

offeredChip.onChange((chip) => {
  if (chip && chip.key !== removedChip.value) removedChip.set(undefined);
});

/** The chip of a message with this text: what the box shows, and what Send takes. */
export function chipFor(text: string): Chip | undefined {
  const chip = offeredChip.value;
  return chip?.key !== removedChip.value && takesContext(text) ? chip : undefined;
}
