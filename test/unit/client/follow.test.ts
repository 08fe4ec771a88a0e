import { expect, test, vi } from 'vitest';
import { followSessions } from '../../../src/client/follow';
import { BelayError } from '../../../src/protocol/errors';

/** A client whose first link fails with these errors, one for each call. Every later link works. */
function clientThatFails(...errors) {
  const connect = vi.fn(async () => ({ errors: [] })).mockResolvedValueOnce({ errors });
  const call = async (_request, _params, connection) => {
    if (connection.errors.length > 0) throw connection.errors.shift();
    return { revision: 1, changed: [], removed: [], warnings: [] };
  };
  return { connect, call };
}

test('a supervisor that is ended for silence between two polls is reported, not replaced unseen', async () => {
  const client = clientThatFails(new BelayError('No answer', 'deadline'), new BelayError('It was ended', 'replaced'));
  await expect(followSessions(client).next()).rejects.toThrow('It was ended');
  expect(client.connect).toHaveBeenCalledOnce();
});

test('a supervisor that dies is followed by the next one, which gives the whole list', async () => {
  const client = clientThatFails(new BelayError('Dropped', 'link-lost'));
  expect((await followSessions(client).next()).value).toMatchObject({ whole: true });
  expect(client.connect).toHaveBeenCalledTimes(2);
});
