import type { VNode } from 'preact';
import { shellCommandIn } from '../state/shell';
import { useSelected } from '../state/store';
import { draft } from '../state/unsent';
import { Icon } from '../ui/controls';

/** Says that Enter will run the draft, and not send it. */
export function ShellHint(): VNode {
  const runs = useSelected(draft, (now) => shellCommandIn(now) !== undefined);
  return (
    <div class="shell-hint muted" role="status">
      {runs && (
        <>
          <Icon name="terminal" /> Runs as a command in the session’s folder
        </>
      )}
    </div>
  );
}
