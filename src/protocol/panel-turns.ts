// What a panel's page asks of its window to go on from a past message.
import * as z from 'zod/mini';
import { Image } from './conversation';
import { EditorContext } from './editor-context';
import { RewindPoint } from './panel';
import { request } from './request';
import { SessionRef } from './sessions';

/** As `OfferRewind`, for a conversation that is about to go back too. False when the user declines. */
export const OfferRewindForEdit = request(
  'panel/rewindForEdit',
  z.extend(SessionRef, { points: z.array(RewindPoint) }),
).returns<boolean>();

/** Forks the session before a message of the user's or after a reply, sends the fork `message`, and opens it. */
export const OpenFork = request(
  'panel/fork',
  z.extend(SessionRef, {
    messageId: z.string(),
    message: z.optional(z.object({ text: z.string(), images: z.array(Image), context: z.optional(EditorContext) })),
  }),
).returns();
