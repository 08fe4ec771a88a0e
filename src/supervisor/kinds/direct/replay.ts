// Reads a Direct Session's run back from its journal.
import type { Change, Details } from '../../../protocol/conversation';
import { sentChanges, textAndImages } from '../../claude/items';
import { readJournal } from '../../engine/journal';
import type { SessionRecord } from '../../store/record';
import type { Replay } from '../driver';
import { loadCheckpoint } from './checkpoint';
import { commandsOf } from './fold-tasks';
import { step } from './narrate';
import { initialState, isWorking, type DirectState, type Message } from './state';

/** Whole turns within this many frames are narrated from the journal. The transcript has what lies before. */
const TAIL_FRAMES = 5_000;

export function replayOf(runFolder: string, state: DirectState, record: SessionRecord): Replay {
  return {
    at: Math.max(state.at, record.runs.at(-1)?.startedAt ?? 0),
    working: isWorking(state),
    narrate: (tell) => narrateTail(runFolder, state, tell),
    queued: queueOf(state).flatMap(({ id, at, content }) => sentChanges(content, { uuid: id, at })),
    details: detailsOf(state, record),
  };
}

/** The last state of a run that has ended. */
export async function loadState(runFolder: string, runId: string): Promise<DirectState> {
  let state = loadCheckpoint(runFolder) ?? initialState(runId);
  for await (const frames of readJournal(runFolder, state.seq + 1)) {
    for (const frame of frames) state = step(state, frame).state;
  }
  return state;
}

/** Tells the newest turns again, up to the given state. The turn under way is told whole, however long it is. */
export async function narrateTail(runFolder: string, upTo: DirectState, tell: (change: Change) => void): Promise<void> {
  const recent = upTo.turnSeqs.find((seq) => seq > upTo.seq - TAIL_FRAMES);
  const current = upTo.turn ? upTo.turnSeqs.at(-1) : undefined;
  const from = upTo.seq <= TAIL_FRAMES ? 1 : Math.min(recent ?? upTo.seq + 1, current ?? Infinity);
  const messages = upTo.messages.filter(({ seq }) => seq < from).map((message) => ({ ...message, started: false }));
  let state: DirectState = { ...initialState(upTo.runId), seq: from - 1, messages };
  for await (const frames of readJournal(runFolder, from, upTo.seq)) {
    for (const frame of frames) {
      const next = step(state, frame);
      state = next.state;
      next.changes.forEach(tell);
    }
  }
  // Frames that a full disk kept out of the journal are a gap too, though no later one shows it yet.
  if (state.seq < upTo.seq)
    step(state, { seq: upTo.seq + 1, at: upTo.at, kind: 'start', id: '', data: '' }).changes.forEach(tell);
}

export function detailsOf(state: DirectState, record: SessionRecord): Details {
  // Until `claude` has named its model, it is the one that the run was started with.
  const model = state.model ?? record.model;
  return {
    queue: queueOf(state).map(({ id, content }) => ({ id, ...textAndImages(content) })),
    backgroundTasks: state.backgroundTasks,
    commands: commandsOf(state),
    model,
    modelName: state.modelNames.find(([known]) => known === model)?.[1],
    compacting: state.compacting,
    runningShell: state.shell?.id,
  };
}

function queueOf({ messages }: DirectState): Message[] {
  return messages.filter(({ started }) => !started);
}
