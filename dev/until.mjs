import { setTimeout as pause } from 'node:timers/promises';
import { inspect } from 'node:util';

/** Only there to turn a hang into a failure that shows the last value; no test depends on how long it is. */
const GIVE_UP_MS = 60_000;

/** Reads a value until it passes the check, and gives it. For what raises no event, such as a file or a process. */
export async function until(read, check = Boolean) {
  const started = performance.now();
  for (;;) {
    const value = await read();
    if (check(value)) return value;
    if (performance.now() - started > GIVE_UP_MS) {
      throw new Error(
        `Never happened: ${check === Boolean ? read : check}\nLast value: ${inspect(value, { depth: 4 })}`,
      );
    }
    await pause(25);
  }
}
