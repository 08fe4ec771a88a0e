// Requests about the machine: what runs on it, and whether Belay can work there.
import * as z from 'zod/mini';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import type { ServedConversation } from './session';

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
