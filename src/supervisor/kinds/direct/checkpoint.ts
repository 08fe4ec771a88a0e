// Saves and loads the state of a Direct Session's run.
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import { parseJson } from '../../../system/files';
import { findFrames, readCheckpoint, writeCheckpoint } from '../../engine/journal';
import { initialState, type DirectState, type Message } from './state';

/** Goes up whenever the state's shape or meaning changes. */
const VERSION = 5;
/** A checkpoint is rewritten every few seconds, so it leaves longer messages, and images, to the journal. */
const MAX_SAVED_TEXT_LENGTH = 4_096;

type Saved = Omit<DirectState, 'messages'> & { messages: (Omit<Message, 'content'> & Partial<Message>)[] };

export function saveCheckpoint(runFolder: string, state: DirectState): void {
  const messages = state.messages.map(({ content, ...message }) =>
    typeof content === 'string' && content.length <= MAX_SAVED_TEXT_LENGTH ? { ...message, content } : message,
  );
  writeCheckpoint(runFolder, VERSION, { ...state, messages } satisfies Saved);
}

/** Undefined when the state has to be folded again from the start of the journal. */
export function loadCheckpoint(runFolder: string): DirectState | undefined {
  const { version, state } = readCheckpoint(runFolder);
  if (version === VERSION) return withContents(runFolder, state as Saved);
  return version === 3 || version === 4 ? withContents(runFolder, upgraded(state as Saved)) : undefined;
}

/** Versions 3 and 4 know neither when a turn began nor how one ended. Version 3 leaves no content out. */
function upgraded(old: Saved): Saved {
  const startedAt = old.messages[0]?.at ?? old.at;
  const turn = old.turn && { ...old.turn, seq: old.turnSeqs.at(-1) ?? old.seq, startedAt };
  return { ...initialState(old.runId), ...old, turn, outputAt: old.at };
}

/** A keeper never trims a message whose turn has not ended, so only a damaged journal lacks one. */
function withContents(runFolder: string, saved: Saved): DirectState | undefined {
  const leftOut = saved.messages.flatMap(({ seq, content }) => (content === undefined ? seq : []));
  const frames = findFrames(runFolder, leftOut);
  const messages = [];
  for (const message of saved.messages) {
    const line = frames.find(({ seq }) => seq === message.seq)?.data;
    const content = message.content ?? (parseJson(line ?? '') as SDKUserMessage | undefined)?.message.content;
    if (content === undefined) return undefined;
    messages.push({ ...message, content });
  }
  return { ...saved, messages };
}
