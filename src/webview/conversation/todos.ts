// Claude keeps its to-do list with TodoWrite, which gives the whole list, or with TaskCreate and TaskUpdate.
import * as z from 'zod/mini';
import type { Item } from '../../protocol/conversation';

export type ToolItem = Extract<Item, { kind: 'tool' }>;

export interface Todo {
  id?: string;
  text: string;
  status: string;
}

const TodoWrite = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
const TaskCreate = z.object({ subject: z.string() });
const TaskUpdate = z.object({ taskId: z.string(), subject: z.optional(z.string()), status: z.optional(z.string()) });

/** The list after a call. Undefined for a call that is about something else, or that failed. */
export function todosAfter(todos: Todo[], { name, input, result }: ToolItem): Todo[] | undefined {
  if (result?.isError) return undefined;
  if (name === 'TodoWrite') {
    return TodoWrite.safeParse(input).data?.todos.map(({ content, status }) => ({ text: content, status }));
  }
  if (name === 'TaskCreate') {
    const task = TaskCreate.safeParse(input).data;
    // A list that is all done is over, and the next task starts another.
    const open = todos.every(({ status }) => status === 'completed') ? [] : todos;
    return task && [...open, { id: /#(\w+)/.exec(result?.text ?? '')?.[1], text: task.subject, status: 'pending' }];
  }
  const update = name === 'TaskUpdate' ? TaskUpdate.safeParse(input).data : undefined;
  if (!update || !todos.some(({ id }) => id === update.taskId)) return undefined;
  return todos
    .map((todo) =>
      todo.id === update.taskId
        ? { ...todo, text: update.subject ?? todo.text, status: update.status ?? todo.status }
        : todo,
    )
    .filter(({ status }) => status !== 'deleted');
}
