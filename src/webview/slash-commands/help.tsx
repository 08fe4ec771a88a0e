import type { VNode } from 'preact';
import { oneLine } from '../../common/text';
import { GetCatalog } from '../../protocol/direct';
import { withoutInternal } from '../composer/trigger';
import { call } from '../host';
import { Card, Progress, useLoaded } from './card';
import { allCommands } from './table';

/** A skill's description is written for the model, and can fill a page. */
const DESCRIPTION_LENGTH = 120;

export function Help(): VNode {
  const [loaded] = useLoaded(() => call(GetCatalog, {}));
  return (
    <Card title="Commands">
      <p>
        <kbd>@</kbd> mentions a file, <kbd>Shift+Enter</kbd> starts a new line, <kbd>Up</kbd> recalls a message, and{' '}
        <kbd>Escape</kbd> interrupts.
      </p>
      <Progress {...loaded} />
      <ul>
        {allCommands(withoutInternal(loaded.value?.commands ?? [])).map(({ name, aliases = [], description }) => (
          <li key={name}>
            <div class="text">
              <strong>/{[name, ...aliases].join(', /')}</strong>{' '}
              <span class="muted">{oneLine(description, DESCRIPTION_LENGTH)}</span>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
