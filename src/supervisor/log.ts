import { format } from 'node:util';
import { redact } from '../common/redact';

/** Stamps and redacts all that the supervisor logs. Its stderr is the log file, which may be on a full disk. */
export function setUpLog(): void {
  process.stderr.on('error', () => undefined);
  console.log = console.error = (...parts: unknown[]): void => {
    process.stderr.write(`${new Date().toISOString()} [${process.pid}] ${redact(format(...parts))}\n`);
  };
  // A fault stays in its session: ending here would interrupt every client for one session's bug.
  process.on('uncaughtException', (error) => console.error('Carried on after:', error));
}
