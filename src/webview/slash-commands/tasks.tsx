import type { VNode } from 'preact';
import type { Command } from '../../protocol/conversation';
import { StopTask } from '../../protocol/direct';
import { CommandTime, LiveCommand } from '../conversation/command';
import { summaryOf } from '../conversation/tool-summary';
import { call } from '../host';
import { conversation, details } from '../state/conversation';
import { attempt } from '../state/session';
import { useStore } from '../state/store';
import { focusMessageBox } from '../state/view';
import { Button } from '../ui/controls';
import { Revealed } from '../ui/text';
import { Card } from './card';

export function Tasks(): VNode {
  const { backgroundTasks: tasks, commands = [] } = useStore(details);
  const running = commands.filter(({ background, endedAt }) => background && !endedAt);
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
      {running.map((command) => (
        <TaskOutput key={command.callId} command={command} />
      ))}
    </Card>
  );
}

function TaskOutput({ command }: { command: Command }): VNode {
  const item = conversation.value.items.get(command.callId);
  return (
    <div>
      <span class="literal">
        <Revealed text={item?.kind === 'tool' ? summaryOf(item.name, item.input).subject : 'A command'} />
      </span>{' '}
      <span class="muted">
        <CommandTime command={command} />
      </span>
      <LiveCommand command={command} brief />
    </div>
  );
}
