import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { addressFor, removeAddress } from '../ipc/sockets';
import type { Build } from '../protocol/supervisor';
import { createOnce, ifRoom } from '../system/files';
import { identifySelf, isAlive } from '../system/processes';
import {
  generationPath,
  highestGeneration,
  listGenerations,
  readClaim,
  type SupervisorClaim,
} from '../system/state/generations';
import type { Home } from '../system/state/home';

/** As large as a claim can get, and within one block of any disk. */
const RESERVE = ' '.repeat(4_000);

/** False once the state folder has been deleted or the claim damaged: there may be another supervisor by then. */
export function isCurrentSupervisor(home: Home): boolean {
  return readClaim(home)?.process.pid === process.pid;
}

/** Claims the next generation if the last one's owner is dead. Undefined when another process is the supervisor. */
export async function standForElection(home: Home, build: Build): Promise<SupervisorClaim | undefined> {
  const last = highestGeneration(home);
  const owner = readClaim(home, last)?.process;
  if (owner && (await isAlive(owner))) return undefined;

  const generation = last + 1;
  const claim = { generation, process: await identifySelf(), address: addressFor(home, `s${generation}`), build };
  if (!publish(home, claim)) return undefined;
  // A candidate that was slow can claim a number that has been used and cleared away since it looked.
  const generations = listGenerations(home);
  if (generations.some((other) => other > generation)) return undefined;

  for (const older of generations.filter((other) => other < generation)) {
    removeAddress(addressFor(home, `s${older}`));
    rmSync(generationPath(home, older), { force: true });
  }
  removeAddress(claim.address);
  if (!existsSync(reservePath(home))) ifRoom(() => createOnce(reservePath(home), RESERVE));
  return claim;
}

/** Answering or stopping a session needs a supervisor, so a reserve file keeps room for a claim on a full disk. */
function publish(home: Home, claim: SupervisorClaim): boolean {
  const create = (): boolean => createOnce(generationPath(home, claim.generation), JSON.stringify(claim));
  const won = ifRoom(create);
  if (won !== undefined) return won;
  rmSync(reservePath(home), { force: true });
  return create();
}

function reservePath(home: Home): string {
  return join(home.run, 'reserve');
}
