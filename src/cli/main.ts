#!/usr/bin/env node
// The `belay` command, and the hooks of `claude`. Each loads only its own code, since a turn waits for some hooks.
import { hasCode } from '../protocol/errors';

async function main(argv: string[]): Promise<number> {
  if (argv[0] !== 'hook') return (await import('./commands')).runCommand(argv);
  const { runHook } = await import('./hook');
  process.stdout.write(await runHook(argv.slice(1)));
  return 0;
}

// EPIPE only means that a reader such as `head` has stopped reading.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));
void main(process.argv.slice(2)).then((code) => process.stdout.write('', () => process.exit(code)));
