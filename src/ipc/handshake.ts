// Both ends prove the token without sending it, since anyone can open a Windows pipe or claim its name first.
// The caller speaks first, so a peer without the token never gets a byte.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Socket } from 'node:net';
import { BelayError } from '../protocol/errors';

const NONCE_BYTES = 32;
const PROOF_BYTES = 32;

export async function handshakeAsCaller(socket: Socket, token: string): Promise<void> {
  const mine = randomBytes(NONCE_BYTES);
  socket.write(Buffer.concat([mine, prove(token, 'hello', mine)]));
  const theirs = await take(socket, NONCE_BYTES);
  verify(await take(socket, PROOF_BYTES), prove(token, 'listener', mine, theirs));
  socket.write(prove(token, 'caller', mine, theirs));
}

export async function handshakeAsListener(socket: Socket, token: string): Promise<void> {
  const theirs = await take(socket, NONCE_BYTES);
  verify(await take(socket, PROOF_BYTES), prove(token, 'hello', theirs));
  const mine = randomBytes(NONCE_BYTES);
  socket.write(Buffer.concat([mine, prove(token, 'listener', theirs, mine)]));
  // The hello could have been recorded and played back; this proof covers a fresh nonce.
  verify(await take(socket, PROOF_BYTES), prove(token, 'caller', theirs, mine));
}

function prove(token: string, step: string, ...nonces: Buffer[]): Buffer {
  return createHmac('sha256', token).update(`belay 1 ${step}`).update(Buffer.concat(nonces)).digest();
}

function verify(proof: Buffer, expected: Buffer): void {
  if (!timingSafeEqual(proof, expected)) throw new BelayError('The peer does not have the token.', 'link-lost');
}

/** Reads exactly this many bytes, and leaves what follows them in the socket. */
function take(socket: Socket, length: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const attempt = (): void => {
      const bytes = socket.read(length) as Buffer | null;
      if (bytes === null && !socket.destroyed) return;
      socket.off('readable', attempt).off('close', attempt);
      if (bytes?.length === length) resolve(bytes);
      else reject(new BelayError('The peer left during the handshake.', 'link-lost'));
    };
    socket.on('readable', attempt).on('close', attempt);
    attempt();
  });
}
