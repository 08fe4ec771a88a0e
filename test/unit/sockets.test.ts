import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { addressFor, connect, listen } from '../../src/ipc/sockets';
import { Home } from '../../src/system/state/home';
import { scratchFolder } from '../support/scratch';

test("a listener without the token never sees a client's environment", async () => {
  const home = new Home(scratchFolder());
  home.prepare();
  const address = addressFor(home, 'other');
  const accepted = [];
  const server = await listen(address, 'another token', (link) => accepted.push(link));
  server.on('connection', (socket) => socket.write(randomBytes(64)));
  await expect(connect(address, 'the token', 'it')).rejects.toThrow('does not have the token');
  server.close();
  expect(accepted).toEqual([]);
});
