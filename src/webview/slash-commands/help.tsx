import type { VNode } from 'preact';
import { oneLine } from '../../common/text';
import { worthListing } from '../composer/trigger';
import { Card, Progress, useLoaded } from './card';
import { fetchListed } from './listed';
import { allCommands } from './table';

/** A skill's description is written for the model, and can fill a page. */
const DESCRIPTION_LENGTH = 120;

export function Help(): VNode {
  const [loaded] = useLoaded(fetchListed);
  return (
    <Card title="Commands">
      <p>
        <kbd>@</kbd> mentions a file, <kbd>Shift+Enter</kbd> starts a new line, <kbd>Up</kbd> recalls a message, and{' '}
        <kbd>Escape</kbd> interrupts.
      </p>
      <Progress {...loaded} />
      <ul>
        {allCommands(worthListing(loaded.value ?? [])).map(({ name, aliases = [], description }) => (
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
