// What a viewer of a conversation sees, and how it follows it.
import * as z from 'zod/mini';
import type { SentContext } from './editor-context';
import type { ErrorCode } from './errors';
import { SUPERVISOR_SILENCE_MS } from './limits';
import { request } from './request';
import type { ToolInput } from './session';
import { SessionRef } from './sessions';
import type { ShellResult } from './shell';

export const Image = z.object({
  mediaType: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  /** Base64. */
  data: z.string(),
});
export type Image = z.infer<typeof Image>;

export interface ToolResult {
  text: string;
  isError: boolean;
  /** The user ended the turn during the call, or at its prompt. */
  interrupted?: boolean;
  images?: Image[];
}

export type ItemBody =
  | { kind: 'user'; text: string; images?: Image[]; context?: SentContext }
  | { kind: 'assistant' | 'thinking'; text: string; streaming?: boolean }
  | { kind: 'tool'; name: string; input: ToolInput; result?: ToolResult }
  /** `resetsAt` is apart from the text, so that each viewer gives it in its own time zone. */
  | { kind: 'notice'; level: 'info' | 'warning' | 'error'; text: string; code?: ErrorCode; resetsAt?: number }
  /** The user's own command, as they typed it. Its result is `sent` to Claude with their next message. */
  | { kind: 'shell'; text: string; result?: ShellResult; sent?: boolean }
  | { kind: 'stderr'; text: string };

export type Item = ItemBody & {
  /** A user message's own id, a tool call's `tool_use` id; the same live and in history. */
  id: string;
  at: number;
  /** The tool call of the subagent that this item belongs to. */
  parent?: string;
  /**
   * Of a whole reply. Its `id` comes from the API, so that it is known while the reply streams, but a gateway may
   * repeat that. The newest reply then has the id, and each earlier one goes by its `uuid`.
   */
  uuid?: string;
  /** When the turn that it belongs to began, and how long after that it was whole. */
  turn?: { startedAt: number; elapsedMs: number };
};

export type Change =
  /** Adds the item at the end, or replaces in place the one with its id. */
  | { op: 'put'; item: Item }
  | { op: 'append'; id: string; text: string }
  | { op: 'result'; id: string; result: ToolResult }
  | { op: 'remove'; id: string };

export interface QueuedMessage {
  id: string;
  text: string;
  images?: Image[];
}

/** A shell command that has run for a few seconds, or in the background. */
export interface Command {
  /** The id of its tool call. */
  callId: string;
  startedAt: number;
  background: boolean;
  /** Only one in the background is still listed after its end. */
  endedAt?: number;
}

/** The state of a Direct Session that only its viewers need. */
export interface Details {
  /** Acknowledged, and not yet taken up by `claude`; oldest first. */
  queue: QueuedMessage[];
  backgroundTasks: { id: string; description: string }[];
  commands?: Command[];
  /** The one that the next request goes to; null while that is not known. */
  model: string | null;
  /** What the model menu calls it. */
  modelName?: string;
  compacting: boolean;
  /** The item of the user's own command that is running. */
  runningShell?: string;
}

export interface Page {
  items: Item[];
  turns: number;
  /** Where `ReadOlder` continues; null at the start of the conversation. */
  older: string | null;
}

export interface ConversationUpdate {
  cursor: string;
  /** Replaces all that the viewer has: sent first, and whenever the cursor is too old or another supervisor's. */
  snapshot?: Page;
  changes: Change[];
  /** Sent with a snapshot, and when changed. */
  details?: Details;
}

/** Waits for what follows `cursor`. The supervisor holds nothing per viewer, so a slow one costs nobody else. */
export const WatchConversation = request(
  'conversation/watch',
  z.extend(SessionRef, { cursor: z.optional(z.string()) }),
  SUPERVISOR_SILENCE_MS,
).returns<ConversationUpdate>();

export const ReadOlder = request('conversation/older', z.extend(SessionRef, { older: z.string() })).returns<Page>();
