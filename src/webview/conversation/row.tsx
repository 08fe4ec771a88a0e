import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { noticeText } from '../../common/turn-words';
import { Markdown } from '../markdown/markdown';
import { PART_LENGTH } from '../markdown/parts';
import { conversation } from '../state/conversation';
import { useMask } from '../state/session';
import { useSelected } from '../state/store';
import { currentMatch, type Found } from '../state/view';
import { HoverActions, Icon, Remedy, TaskIcon } from '../ui/controls';
import { TurnDuration } from './elapsed';
import { Fold } from './fold';
import { ForkAfterReply } from './fork-button';
import { Output } from './output';
import type { Row } from './rows';
import { ShellRow } from './shell-row';
import type { Todo } from './todos';
import { ToolCard } from './tool-card';
import { UserMessage } from './user-message';

/** Renders again only when what it shows has changed: a settled part of a long reply ignores the stream. */
export function RowView({ row }: { row: Row }): VNode {
  const { key, item, parents, part, todos, steps, turnMs } = row;
  const found = useSelected(currentMatch, (now) => (now?.key === key ? now : undefined));
  return useMemo(
    () => (
      <div class={`row ${item.kind}${parents.length > 0 ? ' nested' : ''}`} data-key={key}>
        <Content row={row} found={found} />
        {turnMs !== undefined && <TurnDuration ms={turnMs} at={item.at} />}
      </div>
    ),
    [part?.isLast === false ? part.text : item, parents.length, todos, steps, turnMs, found],
  );
}

function Content({ row, found }: { row: Row; found?: Found }): VNode {
  const { item, todos } = row;
  const mask = useMask();
  switch (item.kind) {
    case 'user':
      return <UserMessage item={item} found={found} />;
    case 'assistant': {
      const { text, isLast } = row.part ?? { text: item.text, isLast: true };
      const whole = (): string => latestText(item);
      return (
        <>
          <Markdown text={text} streaming={isLast && item.streaming} mask={mask} whole={whole} />
          {isLast && !item.streaming && (
            <HoverActions text={whole} label="Copy reply">
              <ForkAfterReply item={item} />
            </HoverActions>
          )}
        </>
      );
    }
    case 'thinking':
      return (
        <Fold id={item.id} summary={[<Icon name="lightbulb" />, item.streaming ? 'Thinking…' : 'Thinking']}>
          <Output text={item.text} title="Thinking" look="prose" mask={mask} found={found} />
        </Fold>
      );
    case 'shell':
      return <ShellRow item={item} found={found} />;
    case 'stderr':
      return (
        <Fold id={item.id} summary={[<Icon name="output" />, 'Error output from claude']}>
          <Output text={item.text} title="Error output" mask={mask} found={found} />
        </Fold>
      );
    case 'notice':
      return (
        <div class={`note ${item.level}`}>
          <Icon name={item.level} label={item.level} />
          {/* Commands such as /context answer in Markdown. */}
          {item.level === 'info' && item.text.length < PART_LENGTH ? (
            <Markdown text={item.text} mask={mask} />
          ) : (
            <Output text={noticeText(item, Date.now())} title="Notice" look="prose" mask={mask} found={found} />
          )}
          <Remedy code={item.code} />
        </div>
      );
    case 'tool':
      return todos ? <Checklist todos={todos} /> : <ToolCard row={row} item={item} found={found} />;
  }
}

function latestText({ id, text }: { id: string; text: string }): string {
  const latest = conversation.value.items.get(id);
  return latest?.kind === 'assistant' ? latest.text : text;
}

function Checklist({ todos }: { todos: Todo[] }): VNode {
  const done = todos.filter(({ status }) => status === 'completed').length;
  return (
    <div class="checklist">
      <div class="muted">
        <Icon name="checklist" /> To-dos: {done} of {todos.length} done
      </div>
      <ul aria-label="To-dos">
        {todos.map(({ text, status }) => (
          <li data-status={status}>
            <TaskIcon status={status} />
            <span>{text}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
