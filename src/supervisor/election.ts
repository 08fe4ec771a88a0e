import { rmSync } from 'node:fs';
import { createOnce } from '../ipc/files';
import {
  generationPath,
  highestGeneration,
  listGenerations,
  readClaim,
  type SupervisorClaim,
} from '../ipc/generations';
import type { Home } from '../ipc/home';
import { identifySelf, isAlive } from '../ipc/processes';
import { addressFor, removeAddress } from '../ipc/sockets';
import type { Build } from '../protocol/supervisor';

/** False once the state folder has been deleted or the claim damaged: there may be another supervisor by then. */
export function holdsOffice(home: Home): boolean {
  return readClaim(home)?.process.pid === process.pid;
}

/** Claims the next generation if the last one's owner is dead. Undefined when another process is the supervisor. */
export async function standForElection(home: Home, build: Build): Promise<SupervisorClaim | undefined> {
  const last = highestGeneration(home);
  const owner = readClaim(home, last)?.process;
  if (owner && (await isAlive(owner))) return undefined;

  const generation = last + 1;
  const claim = { generation, process: await identifySelf(), address: addressFor(home, `s${generation}`), build };
  if (!createOnce(generationPath(home, generation), JSON.stringify(claim))) return undefined;
  // A candidate that was slow can claim a number that has been used and cleared away since it looked.
  const generations = listGenerations(home);
  if (generations.some((other) => other > generation)) return undefined;

  for (const older of generations.filter((other) => other < generation)) {
    removeAddress(addressFor(home, `s${older}`));
    rmSync(generationPath(home, older), { force: true });
  }
  removeAddress(claim.address);
  return claim;
}
