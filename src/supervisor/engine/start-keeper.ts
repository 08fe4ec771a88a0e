import { join } from 'node:path';
import { makePrivateFolder } from '../../ipc/files';
import { fork } from '../../ipc/fork';
import type { Home } from '../../ipc/home';
import { withDeadline } from '../../ipc/timing';
import { BelayError, messageOf } from '../../protocol/errors';
import type { KeeperSpec } from '../../protocol/keeper';
import { CALL_DEADLINE_MS } from '../../protocol/limits';

/** A keeper passes bytes along and keeps few, so a small young heap costs it no speed and saves memory. */
const KEEPER_NODE_ARGS = ['--max-semi-space-size=1'];

/** Settles once the keeper has claimed the run and spawned its child. After a failure, only the claim says which. */
export async function startKeeper(home: Home, spec: KeeperSpec): Promise<void> {
  makePrivateFolder(spec.runFolder);
  const keeper = fork(home, join(__dirname, 'keeper.js'), { nodeArgs: KEEPER_NODE_ARGS, piped: true });
  const said = new Promise<string>((resolve, reject) => {
    keeper.once('error', reject);
    keeper.stdin?.on('error', () => undefined).end(JSON.stringify(spec));
    keeper.stdout?.once('data', (chunk: Buffer) => resolve(chunk.toString().trim()));
    keeper.once('close', () => resolve('it ended at once'));
  });
  const answer = await withDeadline(said, CALL_DEADLINE_MS, 'it did not answer').catch(messageOf);
  keeper.stdout?.destroy();
  if (answer !== 'ready') {
    throw new BelayError(`The session's keeper could not start (${answer}). The log is ${home.supervisorLog}.`);
  }
}
