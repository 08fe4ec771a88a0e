// Commands about the supervisor itself.
import type { Command } from 'commander';
import { isOutage } from '../client/client';
import { liveClaim } from '../client/connect';
import { isAlive } from '../ipc/processes';
import { pollFor } from '../ipc/timing';
import { BelayError } from '../protocol/errors';
import { CALL_DEADLINE_MS } from '../protocol/limits';
import { Shutdown } from '../protocol/supervisor';
import { client, home, print, printJson } from './context';

const LOOK_EVERY_MS = 10;

export function addSupervisorCommands(program: Command): void {
  program
    .command('status')
    .description('show the supervisor, starting one if need be')
    .option('--json', 'for programs')
    .action(async ({ json }: { json?: boolean }) => {
      const { pid, generation, version } = await client.supervisor();
      if (json) printJson({ pid, generation, version, home: home.root });
      else print(`Belay ${version}: supervisor pid ${pid}, generation ${generation}, state in ${home.root}\n`);
    });

  program
    .command('shutdown')
    .description('end the supervisor; sessions keep running')
    .option('--all', 'stop every session first')
    .action(({ all }: { all?: boolean }) => shutDown(all === true));
}

export async function shutDown(stopSessions: boolean): Promise<void> {
  // Sessions can be running with no supervisor, and it takes one to stop them.
  if (stopSessions && home.hasSessions()) await client.connect();
  const claim = await liveClaim(home);
  if (!claim) return;
  await client.call(Shutdown, { stopSessions }).catch((error: unknown) => {
    if (stopSessions || !isOutage(error)) throw error;
  });
  if (!(await pollFor(CALL_DEADLINE_MS, LOOK_EVERY_MS, async () => !(await isAlive(claim.process))))) {
    throw new BelayError(`The supervisor (pid ${claim.process.pid}) has not ended. Its log is ${home.supervisorLog}.`);
  }
}
