// Ways to the parts of a sandbox's Belay that no command shows.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { readClaim } from '../../src/system/state/generations';
import { Home } from '../../src/system/state/home';
import { connect } from '../../src/ipc/sockets';
import { Post } from '../../src/protocol/keeper';
import { MIB } from '../../src/protocol/limits';
import type { Box } from './box';
import { processesOf } from '../../dev/cleanup.mjs';

export const homeOf = (box: Box) => new Home(box.belayHome);

/** The highest claim, read without starting a supervisor. */
export const claimOf = (box: Box) => readClaim(homeOf(box))!;

export function supervisorPids(box: Box) {
  return processesOf(box.root).flatMap(({ pid, text }) => (text.includes('supervisor.js') ? pid : []));
}

/** Of a session that has had one run. */
export function keeperAddress(box: Box, id: string) {
  return JSON.parse(readFileSync(join(box.runFolders(id)[0], 'claim.json'), 'utf8')).address;
}

export function linkToKeeper(box: Box, id: string) {
  return connect(keeperAddress(box, id), homeOf(box).token(), 'the keeper');
}

/** Adds frames in the way that a hook does, since a `claude` that waits prints none. */
export async function flood(box: Box, id: string, mebibytes: number) {
  const keeper = await linkToKeeper(box, id);
  for (let i = 0; i < mebibytes; i++) await keeper.call(Post, { id: `${i}`, data: 'x'.repeat(MIB), wantsReply: false });
  keeper.close();
}

/** Everything under a folder, as whole paths. */
export function pathsUnder(folder: string) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return names.map((name) => join(folder, name));
}

/** An extension folder's bundles, as another release would have them. */
export function release(box: Box, version: string) {
  const dist = join(box.root, `belay-${version}`);
  cpSync(inject('dist'), dist, { recursive: true });
  writeFileSync(join(dist, 'build.json'), JSON.stringify({ version, builtAt: 1 }));
  return dist;
}
