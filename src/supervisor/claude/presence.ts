// Which `claude` processes are running, by their own account.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listFolder, readJson } from '../../ipc/files';
import { identify } from '../../ipc/processes';
import type { LiveStatus } from '../../protocol/session';
import type { Program } from './locate';

const LIST_MS = 10_000;

export interface Presence {
  pid: number;
  sessionId: string;
  cwd: string;
  name?: string;
  status?: string;
  statusUpdatedAt?: number;
}

const STATUSES: Partial<Record<string, LiveStatus>> = { busy: 'working', waiting: 'needs_input', idle: 'idle' };

export function statusOf(presence: Presence): LiveStatus | undefined {
  return STATUSES[presence.status ?? ''];
}

export function presenceFolder(configDir: string): string {
  return join(configDir, 'sessions');
}

/** The file that a `claude` keeps about itself. One that was killed leaves it behind. */
export function readPresence(configDir: string, pid: number): Presence | undefined {
  const presence = readJson(join(presenceFolder(configDir), `${pid}.json`)) as Partial<Presence> | null | undefined;
  return presence?.pid === pid && typeof presence.sessionId === 'string' ? (presence as Presence) : undefined;
}

/** Those whose pid is in use. It may since have gone to another program. */
export async function listPresences(configDir: string): Promise<Presence[]> {
  const pids = listFolder(presenceFolder(configDir)).flatMap((name) => /^(\d+)\.json$/.exec(name)?.[1] ?? []);
  const live = await Promise.all(pids.map((pid) => identify(Number(pid))));
  return live.flatMap((found) => (found && readPresence(configDir, found.pid)) ?? []);
}

/** The pid of a `claude` that has the conversation open. Only a likely one is worth a tenth of a second to confirm. */
export async function findHolder(
  program: Program,
  configDir: string,
  conversationId: string,
): Promise<number | undefined> {
  const holds = ({ sessionId }: Presence): boolean => sessionId === conversationId;
  const likely = (await listPresences(configDir)).find(holds);
  if (!likely) return undefined;
  try {
    const options = { env: program.environment, timeout: LIST_MS, windowsHide: true };
    const { stdout } = await promisify(execFile)(program.command, [...program.args, 'agents', '--json'], options);
    return (JSON.parse(stdout) as Presence[]).find(holds)?.pid;
  } catch {
    // When unsure, no second agent.
    return likely.pid;
  }
}
