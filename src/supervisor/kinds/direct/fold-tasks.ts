// The part of the fold that follows the commands and subagents that `claude` runs as tasks.
import type { Command } from '../../../protocol/conversation';
import type { StreamMessage } from '../../claude/stream';
import type { DirectState, Task } from './state';

/** `claude` makes a task of a command in the foreground once it has run for this long. */
const ANNOUNCED_AFTER_MS = 3_000;
/** A command that ran in the background is kept after its end, since only its task has its output. */
const MAX_ENDED_TASKS = 50;
/** The end of a task can be lost in a gap of the journal. */
const MAX_TASKS = 200;

export function foldTask(state: DirectState, message: Extract<StreamMessage, { type: 'system' }>): DirectState {
  const { tasks = [], at } = state;
  const changed = (id: string, change: Partial<Task>): Task[] =>
    tasks.map((task) => (task.id === id ? { ...task, ...change } : task));
  switch (message.subtype) {
    case 'task_started': {
      const { task_id: id, tool_use_id: callId, is_backgrounded: background = false, task_type: type } = message;
      if (!callId || message.ambient) return state;
      const isCommand = type === 'local_bash';
      const task = { id, callId, isCommand, background, startedAt: background ? at : at - ANNOUNCED_AFTER_MS };
      return { ...state, tasks: [...tasks.filter((other) => other.id !== id), task].slice(-MAX_TASKS) };
    }
    case 'task_updated':
      return message.patch.is_backgrounded
        ? { ...state, tasks: changed(message.task_id, { background: true }) }
        : state;
    case 'task_notification': {
      const all = changed(message.task_id, { endedAt: at });
      const kept = all.filter((task) => task.endedAt && task.isCommand && task.background).slice(-MAX_ENDED_TASKS);
      return { ...state, tasks: all.filter((task) => !task.endedAt || kept.includes(task)) };
    }
    default:
      return state;
  }
}

export function commandsOf({ tasks = [] }: DirectState): Command[] {
  return tasks.flatMap(({ isCommand, callId, background, startedAt, endedAt }) =>
    isCommand ? { callId, background, startedAt, endedAt } : [],
  );
}
