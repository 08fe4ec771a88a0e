import type { VNode } from 'preact';
import { plainOutput } from '../../common/text';
import type { Item } from '../../protocol/conversation';
import { details } from '../state/conversation';
import { attempt, useMask } from '../state/session';
import { useSelected } from '../state/store';
import { interrupt } from '../state/unsent';
import type { Found } from '../state/view';
import { Button, Icon } from '../ui/controls';
import { Output } from './output';

type ShellItem = Extract<Item, { kind: 'shell' }>;

/** A command that the user ran themselves. */
export function ShellRow({ item, found }: { item: ShellItem; found?: Found }): VNode {
  const running = useSelected(details, ({ runningShell }) => runningShell === item.id);
  const mask = useMask();
  const output = plainOutput(item.result?.output ?? '');
  return (
    <article class="own-command" aria-label="Own command">
      <div class="message">
        <Output text={item.text} title="Command" look="prose" />
      </div>
      {output && <Output text={output} title="Output" mask={mask} found={found} />}
      <div class="muted" role="status">
        {running && !item.result ? (
          <>
            <Icon name="loading" /> Running…{' '}
            <Button look="link" onClick={() => attempt(interrupt())}>
              Interrupt
            </Button>
          </>
        ) : (
          describeEnd(item)
        )}
      </div>
    </article>
  );
}

function describeEnd({ result, sent }: ShellItem): string {
  if (!result) return 'The session ended before this command did.';
  const status = result.exitCode === undefined ? 'It did not run.' : `Exit code ${result.exitCode}.`;
  return sent ? status : `${status} Claude gets the result with your next message.`;
}
