// Requests that only a Direct Session takes.
import * as z from 'zod/mini';
import { Image, type QueuedMessage } from './conversation';
import { EditorContext } from './editor-context';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import { PERMISSION_MODES } from './session';
import { SessionRef } from './sessions';

const MessageRef = z.extend(SessionRef, { messageId: z.uuid() });

/** Returns once the message is durable. Repeating it with the same `messageId` is harmless. */
export const SendMessage = request(
  'direct/send',
  z.extend(MessageRef, { text: z.string(), images: z.optional(z.array(Image)), context: z.optional(EditorContext) }),
  LAUNCH_DEADLINE_MS,
).returns();

/** False when `claude` had already taken the message up. */
export const WithdrawMessage = request('direct/withdraw', MessageRef).returns<boolean>();

/** Interrupts the turn and withdraws the queue, which it returns. After `InterruptSession` the queue goes on. */
export const InterruptAndWithdraw = request('direct/interrupt', SessionRef).returns<QueuedMessage[]>();

export const SetModel = request('direct/model', z.extend(SessionRef, { model: z.string() })).returns();

export const SetPermissionMode = request(
  'direct/mode',
  z.extend(SessionRef, { mode: z.enum(PERMISSION_MODES), confirmed: z.optional(z.boolean()) }),
).returns();

export interface Catalog {
  commands: { name: string; description: string; argumentHint: string }[];
  models: {
    value: string;
    displayName: string;
    description: string;
    resolvedModel?: string;
    supportedEffortLevels?: string[];
  }[];
}

/** The slash commands and models that `claude` reports. */
export const GetCatalog = request('direct/catalog', SessionRef).returns<Catalog>();

export const SuggestFiles = request('direct/files', z.extend(SessionRef, { query: z.string() })).returns<string[]>();

export const GetContextUsage = request('direct/context', SessionRef).returns<{ tokens: number; maxTokens: number }>();

export const StopTask = request('direct/stopTask', z.extend(SessionRef, { taskId: z.string() })).returns();

export interface Rewind {
  canRewind: boolean;
  error?: string;
  filesChanged?: string[];
  insertions?: number;
  deletions?: number;
  /** How many files a real rewind has left as they were. */
  skippedLinks?: number;
  /** How many of those have no backup. A dry run tells this too, and leaves them out of `filesChanged`. */
  skippedForFailedBackup?: number;
}

/** Restores files to how they were before a message; with `dryRun`, only says what would change. */
export const RewindFiles = request('direct/rewind', z.extend(MessageRef, { dryRun: z.boolean() })).returns<Rewind>();
