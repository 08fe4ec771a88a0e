import { isAbsolute, resolve } from 'node:path';
import { Client } from '../client/client';
import { findSessionIn } from '../common/find-session';
import { revealControls } from '../common/text';
import { Home } from '../system/state/home';
import { BelayError } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import { WatchSessions } from '../protocol/sessions';
import type { Environment } from '../protocol/supervisor';

export const home = Home.locate();

export const client = new Client({ home, bundles: __dirname, introduce: () => ({ environment: ownEnvironment() }) });

/** What agents wrote must not be able to steer the user's terminal. */
export function print(text: string): void {
  process.stdout.write(revealControls(text));
}

export function printJson(value: unknown, indent = 2): void {
  // JSON escapes the first range of control characters, and not the second.
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  process.stdout.write(JSON.stringify(value, undefined, indent).replace(/[\x7f-\x9f]/g, escape) + '\n');
}

export function warn(text: string): void {
  process.stderr.write(`belay: ${revealControls(text)}\n`);
}

export async function listSessions(): Promise<SessionView[]> {
  const { changed, warnings } = await client.deliver(WatchSessions, {});
  warnings.forEach(warn);
  return changed;
}

export async function findSession(prefix: string): Promise<SessionView> {
  return findSessionIn(await listSessions(), prefix);
}

/** An agent must not approve its own tool calls, nor another agent's. */
export function refuseInsideSession(what: string): void {
  if (process.env.BELAY_RUN)
    throw new BelayError(`Only you can ${what}, so not from inside a Belay session. Use your own terminal.`);
}

function ownEnvironment(): Environment {
  const environment = { ...process.env } as Environment;
  const named = environment.BELAY_CLAUDE;
  // The supervisor has another working folder.
  if (named && /[\\/]/.test(named) && !named.startsWith('~') && !isAbsolute(named))
    environment.BELAY_CLAUDE = resolve(named);
  return environment;
}
