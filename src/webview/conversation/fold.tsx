import type { ComponentChildren, VNode } from 'preact';
import { useSelected } from '../state/store';
import { setUnfolded, unfolded } from '../state/view';
import { Icon } from '../ui/controls';

interface Props {
  id: string;
  summary: ComponentChildren;
  action?: ComponentChildren;
  /** A line that shows while it is folded. */
  preview?: ComponentChildren;
  /** More that shows while it is folded. */
  below?: ComponentChildren;
  children: ComponentChildren;
}

/** One line that unfolds. What is folded is not rendered. */
export function Fold({ id, summary, action, preview, below, children }: Props): VNode {
  const open = useSelected(unfolded, (ids) => ids.has(id));
  return (
    <>
      <div class="fold-line">
        <button type="button" class="summary" aria-expanded={open} onClick={() => setUnfolded([id], !open)}>
          {summary}
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        </button>
        {action}
      </div>
      {open ? <div class="fold-body">{children}</div> : preview && <div class="fold-preview">{preview}</div>}
      {!open && below}
    </>
  );
}
