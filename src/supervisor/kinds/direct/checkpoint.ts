// Saves and loads the state of a Direct Session's run.
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import { parseJson } from '../../../system/files';
import { findFrames, readCheckpoint, writeCheckpoint } from '../../engine/journal';
import type { DirectState, Message } from './state';

/** Goes up whenever the state's shape or meaning changes. */
const VERSION = 4;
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
  // Version 3 differs only in that it leaves no content out.
  return version === 3 || version === VERSION ? withContents(runFolder, state as Saved) : undefined;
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
