// Requests about what a session has to tell the user.
import * as z from 'zod/mini';
import { request } from './request';
import { SessionRef } from './sessions';

/** Every `Attention` of a session up to that time. */
const AttentionRef = z.extend(SessionRef, { at: z.number() });

/** True for the one window that gets to show the notification. */
export const ClaimNotification = request('attention/claim', AttentionRef).returns<boolean>();
export const MarkSeen = request('attention/seen', AttentionRef).returns();
