import { BelayError, messageOf } from '../../../protocol/errors';

/** node-pty has no build for some systems, musl among them. Direct Sessions and Server Mode work there all the same. */
export async function checkPtySupport(): Promise<void> {
  try {
    await import('node-pty');
  } catch (error) {
    const cause = messageOf(error).split('\n', 1).join('');
    throw new BelayError(
      `Terminal sessions do not work on this system (${cause}). Use a Direct Session or Server Mode.`,
    );
  }
}
