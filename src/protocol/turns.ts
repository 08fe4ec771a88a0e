// Requests about a conversation's past messages and its running commands.
import * as z from 'zod/mini';
import type { QueuedMessage } from './conversation';
import type { EditorContext } from './editor-context';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import { Name, SessionRef } from './sessions';

/** A user message's id, or a reply's uuid. */
const MessageRef = z.extend(SessionRef, { messageId: z.string() });

export interface EditFacts {
  /** The messages that `claude` read as one with this one, oldest first and including it. None if it never reached the conversation. */
  messageIds: string[];
  /** What of the editor went with it. */
  context?: EditorContext;
}

/** What only the transcript knows of a message. It changes nothing. */
export const PrepareEdit = request('turns/prepareEdit', MessageRef).returns<EditFacts>();

/**
 * Abandons a message of the user's and all that followed it, and leaves the session idle. A turn under way is
 * interrupted, and the messages that were queued behind it are returned. Repeating it is harmless.
 */
export const RewindConversation = request('turns/rewind', MessageRef, LAUNCH_DEADLINE_MS).returns<QueuedMessage[]>();

/** Starts a Direct Session on a copy that ends before a message of the user's, or after a reply. Returns its id. */
export const ForkAtMessage = request(
  'turns/fork',
  z.extend(MessageRef, { name: z.optional(Name) }),
  LAUNCH_DEADLINE_MS,
).returns<string>();

const CallRef = z.extend(SessionRef, { callId: z.string() });

export interface CommandOutput {
  /** As the command printed it, with any terminal escapes. */
  text: string;
  /** Whether `text` is only the end. */
  truncated: boolean;
  /** Asking sooner gives the same text. Null once the command has ended and this is all of it. */
  nextInMs: number | null;
}

/** The output so far of one of `Details.commands`. Null when `claude` no longer has it. It never starts a session. */
export const ReadCommandOutput = request('turns/output', CallRef).returns<CommandOutput | null>();

/** Lets the turn go on while the command keeps running. */
export const SendToBackground = request('turns/background', CallRef).returns();
