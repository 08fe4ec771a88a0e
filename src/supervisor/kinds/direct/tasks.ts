import { KIB } from '../../../protocol/limits';
import type { CommandOutput } from '../../../protocol/turns';
import type { ControlRequest, ControlResponses } from '../../claude/control';
import type { Tasks } from '../driver';
import type { DirectState, Task } from './state';

const FIRST_PAUSE_MS = 1_000;
/** Every answer is journaled, with up to 8 KiB of output. So reads get a pause longer for each this much that they cost. */
const BYTES_PER_PAUSE = 512 * KIB;
/** What a read costs besides its output. */
const REQUEST_BYTES = KIB / 2;

type Ask = (request: ControlRequest<'get_task_output'>) => Promise<ControlResponses['get_task_output']>;

interface Reading {
  answer: Promise<ControlResponses['get_task_output']>;
  /** When it is due again; never, if the task had ended. */
  dueAt: number;
  spentBytes: number;
}

/** Reads the output of a run's commands. All viewers share each read, and nothing is read unless one asks. */
export class DirectTasks implements Tasks {
  private readonly readings = new Map<string, Reading>();

  constructor(
    private readonly state: () => Pick<DirectState, 'tasks'>,
    private readonly ask: Ask,
    private readonly now = (): number => performance.now(),
  ) {}

  runningFor(callIds: Set<string>): string[] {
    return (this.state().tasks ?? []).flatMap(({ id, callId, endedAt }) => (!endedAt && callIds.has(callId) ? id : []));
  }

  async readOutput(callId: string): Promise<CommandOutput | null> {
    const { tasks = [] } = this.state();
    for (const id of this.readings.keys()) if (!tasks.some((task) => task.id === id)) this.readings.delete(id);
    const task = tasks.find((one) => one.isCommand && one.callId === callId);
    if (!task) return null;
    const last = this.readings.get(task.id);
    const isDue = !last || this.now() >= last.dueAt || (task.endedAt && last.dueAt < Infinity);
    const reading = isDue ? this.read(task, last?.spentBytes) : last;
    const { output = '', truncated = false } = await reading.answer;
    const nextInMs = reading.dueAt === Infinity ? null : Math.max(0, Math.ceil(reading.dueAt - this.now()));
    return { text: output, truncated, nextInMs };
  }

  private read({ id, endedAt }: Task, spentBytes = 0): Reading {
    const answer = this.ask({ subtype: 'get_task_output', task_id: id });
    const dueAt = endedAt ? Infinity : this.now() + FIRST_PAUSE_MS * (1 + spentBytes / BYTES_PER_PAUSE);
    const reading = { answer, dueAt, spentBytes };
    this.readings.set(id, reading);
    answer.then(
      ({ output = '' }) => (reading.spentBytes += REQUEST_BYTES + Buffer.byteLength(JSON.stringify(output))),
      () => (reading.dueAt = 0),
    );
    return reading;
  }
}
