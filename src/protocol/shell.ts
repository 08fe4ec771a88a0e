// A command that the user runs themselves in a Direct Session, by typing it after `!`.
import * as z from 'zod/mini';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import { SessionRef } from './sessions';

export interface ShellResult {
  id: string;
  command: string;
  output: string;
  /** Missing when it could not be started. */
  exitCode?: number;
}

/** Returns once it has begun. Repeating it with the same `messageId` does not run it again. */
export const RunShellCommand = request(
  'direct/shell',
  z.extend(SessionRef, { messageId: z.uuid(), command: z.string() }),
  LAUNCH_DEADLINE_MS,
).returns();
