import { copyFileSync, statSync, truncateSync } from 'node:fs';
import { format } from 'node:util';
import { redact } from '../common/redact';
import { ifExists, ifRoom } from '../system/files';
import type { Home } from '../system/state/home';

/** Stamps and redacts all that the supervisor logs. Its stderr is the log file, which may be on a full disk. */
export function setUpLog(): void {
  process.stderr.on('error', () => undefined);
  // Node makes a file over its size limit a failed write, but a library's exit hook would die of the signal.
  process.on('SIGXFSZ', () => undefined);
  console.log = console.error = (...parts: unknown[]): void => {
    process.stderr.write(`${new Date().toISOString()} [${process.pid}] ${redact(format(...parts))}\n`);
  };
  // A fault stays in its session: ending here would interrupt every client for one session's bug.
  process.on('uncaughtException', (error) => console.error('Carried on after:', error));
}

/** Copies and empties the log, because keepers hold it open and would follow a rename. */
export function rotateLog({ supervisorLog }: Home, maxBytes: number): void {
  if (!ifExists(() => statSync(supervisorLog).size > maxBytes)) return;
  ifRoom(() => copyFileSync(supervisorLog, `${supervisorLog}.1`));
  truncateSync(supervisorLog);
}
