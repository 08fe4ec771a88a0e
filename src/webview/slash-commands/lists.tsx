// The answers that are a plain list: commands, background tasks, past messages and side questions.
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { oneLine } from '../../common/text';
import { GetCatalog, StopTask } from '../../protocol/direct';
import { OfferRewind } from '../../protocol/panel';
import { rewindPointsOf } from '../conversation/rewind-points';
import { call } from '../host';
import { Markdown } from '../markdown/markdown';
import { conversation, details } from '../state/conversation';
import { attempt, useMask } from '../state/session';
import { useSelected, useStore } from '../state/store';
import { focusMessageBox } from '../state/view';
import { Button } from '../ui/controls';
import { Card, closeAnswer, Progress, useLoaded } from './card';
import { sideQuestions } from './side-questions';
import { allCommands } from './table';

const LINE_LENGTH = 120;
/** Earlier ones have the same controls in the conversation. */
const MAX_PAST_MESSAGES = 30;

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
        {allCommands(loaded.value?.commands ?? []).map(({ name, aliases = [], description }) => (
          <li key={name}>
            <div class="text">
              <strong>/{[name, ...aliases].join(', /')}</strong>{' '}
              <span class="muted">{oneLine(description, LINE_LENGTH)}</span>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Tasks(): VNode {
  const tasks = useSelected(details, ({ backgroundTasks }) => backgroundTasks);
  const stop = (taskId: string): void => {
    attempt(call(StopTask, { taskId }));
    focusMessageBox.fire();
  };
  if (tasks.length === 0) return <Card title="Nothing is running in the background." isBrief />;
  return (
    <Card title="Background tasks">
      <ul>
        {tasks.map(({ id, description }) => (
          <li key={id}>
            <div class="text">{description}</div>
            <Button aria-label={`Stop ${description}`} onClick={() => stop(id)}>
              Stop
            </Button>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function PastMessages(): VNode {
  const { items } = useStore(conversation);
  const messages = [...items.values()].flatMap((item) => (item.kind === 'user' && !item.parent ? item : []));
  const rewind = (id: string): void => {
    attempt(call(OfferRewind, { points: rewindPointsOf(items.values(), id) }));
    closeAnswer();
  };
  if (messages.length === 0) return <Card title="There is no message to go back to yet." isBrief />;
  return (
    <Card title="Go back to before a message">
      <ul>
        {messages
          .slice(-MAX_PAST_MESSAGES)
          .reverse()
          .map(({ id, text }) => (
            <li key={id}>
              <div class="text">{oneLine(text, LINE_LENGTH)}</div>
              <Button onClick={() => rewind(id)}>Rewind Files</Button>
            </li>
          ))}
      </ul>
    </Card>
  );
}

export function SideQuestions(): VNode {
  const asked = useStore(sideQuestions);
  const mask = useMask();
  const latest = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => latest.current?.scrollIntoView({ block: 'start' }), [asked]);
  return (
    <Card title="On the side">
      {asked.map(({ question, response, error }, index) => (
        <div ref={index === asked.length - 1 ? latest : undefined}>
          <h3>{question}</h3>
          <Progress value={response} error={error} />
          {response && <Markdown text={response} mask={mask} />}
        </div>
      ))}
    </Card>
  );
}
