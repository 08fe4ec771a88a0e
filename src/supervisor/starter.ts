// Starts a supervisor and then ends, so that the supervisor is nobody's child. Whoever ends a client's process tree, as
// `claude` does with a tool's, would otherwise end the supervisor and every session under it.
import { join } from 'node:path';
import { fork } from '../system/fork';
import { liveClaim } from '../system/state/generations';
import { Home } from '../system/state/home';
import { pollFor } from '../system/timing';
import { SUPERVISOR_SILENCE_MS } from '../protocol/limits';

const LOOK_EVERY_MS = 5;

/** Ends when some candidate has won, or else as ours did. */
async function main(): Promise<void> {
  const home = Home.locate();
  const candidate = fork(home, join(__dirname, 'supervisor.js')).once('exit', (code) => process.exit(code ?? 0));
  const won = await pollFor(SUPERVISOR_SILENCE_MS, LOOK_EVERY_MS, async () => (await liveClaim(home)) !== undefined);
  if (!won) candidate.kill('SIGKILL');
}

void main();
