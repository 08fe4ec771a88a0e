// Requests from a client about the supervisor itself. Like all of the protocol, they only ever gain optional fields.
import * as z from 'zod/mini';
import { LAUNCH_DEADLINE_MS, SUPERVISOR_SILENCE_MS } from './limits';
import { request } from './request';
import { SentSettings, type Settings } from './settings';

export type Environment = Record<string, string>;

/** One build of Belay. Of two with the same version, the later is the newer. */
export interface Build {
  version: string;
  builtAt: number;
}

export interface SupervisorInfo extends Build {
  pid: number;
  generation: number;
  /** The requests that it serves. */
  capabilities: string[];
}

const Introduction = z.object({
  /** What this client's launches run with. It is never stored. */
  environment: z.record(z.string(), z.string()),
  /** Only windows have settings. */
  settings: z.optional(SentSettings),
  /** The window is in Restricted Mode, so none of its requests may start `claude`. */
  restricted: z.optional(z.boolean()),
});
export type Introduction = z.input<typeof Introduction>;

/** The first request on a link. A window repeats it when its settings change. */
export const Hello = request<Introduction>('hello', Introduction, SUPERVISOR_SILENCE_MS).returns<SupervisorInfo>();

/** Answered at once, so a supervisor that lets its deadline pass is hung. */
export const Ping = request('ping', z.object({}), SUPERVISOR_SILENCE_MS).returns();

export const GetSettings = request('settings', z.object({})).returns<Settings>();

export const Shutdown = request(
  'shutdown',
  z.object({ stopSessions: z.optional(z.boolean()) }),
  LAUNCH_DEADLINE_MS,
).returns();

/** How this client would start `claude`. */
export const LocateClaude = request('claude/locate', z.object({})).returns<{ command: string; args: string[] }>();
