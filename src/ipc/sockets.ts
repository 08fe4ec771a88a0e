import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, lstatSync, rmSync } from 'node:fs';
import { createConnection, createServer, type Server, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { BelayError, messageOf } from '../protocol/errors';
import { HANDSHAKE_MS } from '../protocol/limits';
import { makePrivateFolder, PRIVATE_FILE } from '../system/files';
import type { Home } from '../system/state/home';
import { repeat, withDeadline } from '../system/timing';
import { handshakeAsCaller, handshakeAsListener } from './handshake';
import { Link } from './link';

/** macOS's limit; Linux allows four more. */
const MAX_SOCKET_PATH_BYTES = 103;
const CHECK_SOCKET_MS = 2_000;

/** Where to listen under this name. Peers never work an address out: they read it from a claim. */
export function addressFor(home: Home, name: string): string {
  const homeHash = createHash('sha256').update(home.root).digest('hex').slice(0, 16);
  if (process.platform === 'win32') return `\\\\.\\pipe\\belay-${homeHash}-${name}`;
  const path = join(home.run, `${name}.sock`);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  const folder = `/tmp/belay-${process.getuid?.() ?? 0}-${homeHash}`;
  makeSocketFolder(folder);
  return join(folder, `${name}.sock`);
}

function makeSocketFolder(folder: string): void {
  makePrivateFolder(folder);
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0) {
    throw new BelayError(`${folder} is not private to you. Remove it, or set BELAY_HOME to a shorter path.`);
  }
}

export function removeAddress(address: string): void {
  if (process.platform !== 'win32') rmSync(address, { force: true });
}

/** Whether something has deleted a socket. Nothing can delete a pipe. */
export function isAddressGone(address: string): boolean {
  return process.platform !== 'win32' && !existsSync(address);
}

/** Calls `accept` for each peer that proves the token in time, and drops the others. */
export async function listen(address: string, token: string, accept: (link: Link) => void): Promise<Server> {
  const server = createServer((socket) => {
    authenticate(socket, handshakeAsListener(socket, token), 'a client').then(accept, () => undefined);
  });
  await once(server.listen(address), 'listening');
  server.on('error', (error) => console.error('A connection could not be accepted:', error));
  if (process.platform !== 'win32') chmodSync(address, PRIVATE_FILE);
  return server;
}

/** Listens again whenever a cleaner of temporary files has deleted the socket. Links that are open stay so. */
export async function keepListening(
  home: Home,
  address: string,
  accept: (link: Link) => void,
  isOwner: () => boolean,
): Promise<void> {
  let server = await listen(address, home.token(), accept);
  if (process.platform === 'win32') return;
  repeat(CHECK_SOCKET_MS, async () => {
    if (existsSync(address) || !existsSync(home.run) || !isOwner()) return;
    // Closing deletes whatever is at the address, so it comes first.
    server.close();
    if (dirname(address) !== home.run) makeSocketFolder(dirname(address));
    server = await listen(address, home.token(), accept);
  });
}

/** Fails with `link-lost` when nobody listens, and with `deadline` when the peer stays silent. */
export function connect(address: string, token: string, peer: string, handshakeMs = HANDSHAKE_MS): Promise<Link> {
  const socket = createConnection(address);
  const connected = once(socket, 'connect').catch((error: unknown) => {
    throw new BelayError(`Belay cannot reach ${peer} (${messageOf(error)}).`, 'link-lost');
  });
  const handshake = connected.then(() => handshakeAsCaller(socket, token));
  return authenticate(socket, handshake, peer, handshakeMs);
}

async function authenticate(socket: Socket, handshake: Promise<void>, peer: string, ms = HANDSHAKE_MS): Promise<Link> {
  // An error is always followed by a close, which is what everyone listens for.
  socket.on('error', () => undefined);
  try {
    await withDeadline(handshake, ms, `No handshake came from ${peer}.`);
    return new Link(socket, peer);
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
