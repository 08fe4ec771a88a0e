import { BelayError } from '../protocol/errors';
import { MAX_MESSAGE_BYTES, MIB } from '../protocol/limits';

export function checkMessageSize(bytes: number): void {
  if (bytes <= MAX_MESSAGE_BYTES) return;
  throw new BelayError(
    `The message is over the limit of ${MAX_MESSAGE_BYTES / MIB} MiB. Put it in a file, and name that instead.`,
  );
}
