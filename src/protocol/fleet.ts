// Requests for looking after many sessions at once.
import * as z from 'zod/mini';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import type { ServedConversation } from './session';
import { SessionRef } from './sessions';

/** Every `Attention` of a session up to that time. */
const AttentionRef = z.extend(SessionRef, { at: z.number() });

/** True for the one window that gets to show the notification. */
export const ClaimNotification = request('attention/claim', AttentionRef).returns<boolean>();
export const MarkSeen = request('attention/seen', AttentionRef).returns();

export const MOVE_TARGETS = ['direct', 'terminal', 'interactive'] as const;
export type MoveTarget = (typeof MOVE_TARGETS)[number];

/**
 * Checks the target, and returns once the move is on record. It happens when the turn ends, with or without a client;
 * the session's `movingTo` and `moveError` tell how it went.
 */
export const MoveSession = request(
  'session/move',
  z.extend(SessionRef, {
    to: z.enum(MOVE_TARGETS),
    interrupt: z.optional(z.boolean()),
    trust: z.optional(z.boolean()),
  }),
  LAUNCH_DEADLINE_MS,
).returns();

export const CancelMove = request('session/cancelMove', SessionRef).returns();

/** Ends a Direct Session that has never had a message, unless another client is showing it. */
export const EndIfUnused = request('session/endIfUnused', SessionRef, LAUNCH_DEADLINE_MS).returns();

/** The resident memory, in bytes, of all the processes of these sessions together. */
export const MeasureMemory = request('fleet/memory', z.object({ ids: z.array(z.string()) })).returns<number>();

/** The `claude` processes of this client's config dir that Belay did not start. */
export const ListExternal = request('fleet/external', z.object({})).returns<ServedConversation[]>();

export interface Finding {
  check: string;
  /** A warning holds back only some of Belay. */
  verdict: 'ok' | 'warning' | 'failure';
  found: string;
  fix?: string;
}

/** The checks that need the supervisor. */
export const Diagnose = request('doctor', z.object({ folder: z.optional(z.string()) }), LAUNCH_DEADLINE_MS).returns<
  Finding[]
>();
