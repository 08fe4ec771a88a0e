import type { VNode } from 'preact';
import { contextLabel } from '../../common/editor-context';
import { chipFor, offeredChip, removedChip } from '../state/chip';
import { shortPath } from '../state/session';
import { useStore } from '../state/store';
import { focusMessageBox } from '../state/view';
import { Icon } from '../ui/controls';

/** Shows what of the editor goes with a message that has this text. Pressing it leaves that out. */
export function ContextChip({ text }: { text: string }): VNode | null {
  useStore(offeredChip);
  useStore(removedChip);
  const chip = chipFor(text);
  if (!chip) return null;

  const { path, selection } = chip.context;
  const label = contextLabel({ path, ...selection }) + (selection?.truncated ? ' (cut short)' : '');
  const what = selection ? 'Your selection in' : 'The name of';
  const remove = (): void => {
    removedChip.set(chip.key);
    focusMessageBox.fire();
  };
  return (
    <button
      type="button"
      class="chip"
      aria-label={`Remove ${label} from the message`}
      title={`${what} ${shortPath(path)} goes with your message. Click to leave it out.`}
      onClick={remove}
      onKeyDown={({ key }) => (key === 'Delete' || key === 'Backspace') && remove()}
    >
      <Icon name={selection ? 'list-selection' : 'file'} />
      <span class="name">
        <bdi dir="ltr">{label}</bdi>
      </span>
      <Icon name="close" />
    </button>
  );
}
