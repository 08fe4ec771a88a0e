// Finds the supervisor, or starts one, or replaces one that is old or hung.
import type { ChildProcess } from 'node:child_process';
import { readText } from '../ipc/files';
import { forkSupervisor } from '../ipc/fork';
import { readClaim, type SupervisorClaim } from '../ipc/generations';
import type { Home } from '../ipc/home';
import type { Link } from '../ipc/link';
import { isAlive, signalProcess } from '../ipc/processes';
import { compareBuilds } from '../ipc/runtime';
import { connect } from '../ipc/sockets';
import { pollFor } from '../ipc/timing';
import { BelayError, hasCode, messageOf } from '../protocol/errors';
import { SUPERVISOR_SILENCE_MS } from '../protocol/limits';
import { Hello, Shutdown, type Build, type Introduction, type SupervisorInfo } from '../protocol/supervisor';
import { currentCgroupPlan, LEAVE_CGROUP } from './cgroup';
import { silenceError, watchOver } from './heartbeat';
import { install, type Installation } from './install';

const RETRY_MS = 10;
/** Supervisors that die one after another are reported after this many. */
const MAX_STARTS = 10;

export interface ClientOptions extends Installation {
  introduce(): Introduction;
}

export interface Connection {
  link: Link;
  supervisor: SupervisorInfo;
}

export async function connectToSupervisor(options: ClientOptions): Promise<Connection> {
  const { home } = options;
  const { build } = install(options);
  for (let starts = 0; starts < MAX_STARTS; starts++) {
    const claim = await liveClaim(home);
    if (!claim) await startSupervisor(home);
    const connection = await reach(options, claim ?? (await liveClaim(home)), build);
    if (connection) return connection;
  }
  throw new BelayError(`Belay's supervisor keeps ending as it starts. Its log is ${home.supervisorLog}.`);
}

export async function liveClaim(home: Home): Promise<SupervisorClaim | undefined> {
  const claim = readClaim(home);
  return claim && (await isAlive(claim.process)) ? claim : undefined;
}

/** Undefined when the claim's owner ends before it is reached. */
async function reach(
  options: ClientOptions,
  claim: SupervisorClaim | undefined,
  newest: Build,
): Promise<Connection | undefined> {
  if (!claim) return undefined;
  let connection: Connection | undefined;
  const settled = await pollFor(SUPERVISOR_SILENCE_MS, RETRY_MS, async () => {
    connection = await greet(options, claim, newest);
    return connection !== undefined || !(await isAlive(claim.process));
  });
  if (connection) watchOver(connection.link, claim).catch(console.error);
  if (settled) return connection;
  await signalProcess(claim.process, 'SIGKILL');
  throw silenceError(claim);
}

async function greet(options: ClientOptions, claim: SupervisorClaim, newest: Build): Promise<Connection | undefined> {
  const outdated = compareBuilds(claim.build, newest) < 0;
  let link: Link | undefined;
  try {
    link = await connect(claim.address, options.home.token(), 'the supervisor');
    const supervisor = await link.call(Hello, options.introduce());
    if (!outdated) return { link, supervisor };
    await link.call(Shutdown, {});
  } catch (error) {
    // What an older one cannot cope with, such as a newer database, is no answer for this client. It exits by itself.
    if (!outdated && !hasCode(error, 'link-lost', 'deadline')) {
      link?.close();
      throw error;
    }
  }
  link?.close();
  return undefined;
}

/** Settles when some candidate has won, or ours has ended. Throws what ours said if it refused to start. */
async function startSupervisor(home: Home, leave = currentCgroupPlan().is === 'leave'): Promise<void> {
  const candidate = forkSupervisor(home, leave ? LEAVE_CGROUP : undefined);
  const failure = await raceForClaim(home, candidate);
  if (failure === undefined) return;
  // A supervisor inside the service is better than none.
  if (leave) return startSupervisor(home, false);
  throw new BelayError(`Belay's supervisor could not start (${failure}). Its log is ${home.supervisorLog}.`);
}

async function raceForClaim(home: Home, candidate: ChildProcess): Promise<string | undefined> {
  const outcome: { ended?: boolean; failure?: string } = {};
  candidate.once('error', (error) => Object.assign(outcome, { ended: true, failure: messageOf(error) }));
  candidate.once('exit', (code) =>
    Object.assign(outcome, { ended: true, failure: code ? lastLogLine(home) : undefined }),
  );
  const settled = await pollFor(
    SUPERVISOR_SILENCE_MS,
    RETRY_MS,
    async () => outcome.ended ?? !!(await liveClaim(home)),
  );
  if (!settled) candidate.kill('SIGKILL');
  return outcome.failure;
}

function lastLogLine(home: Home): string {
  return readText(home.supervisorLog)?.trimEnd().split('\n').at(-1) ?? 'no message';
}
