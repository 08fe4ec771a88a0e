// How hard the model thinks. The levels are `claude`'s, and differ from model to model.
import * as z from 'zod/mini';
import { request } from './request';
import { SessionRef } from './sessions';

/** What `claude` calls having no level chosen. */
export const DEFAULT_EFFORT = 'auto';

export const SetEffort = request(
  'direct/effort',
  z.extend(SessionRef, { effort: z.string().check(z.regex(/^[a-z]{1,20}$/)) }),
).returns();

/** From a panel's page: shows the menu of the levels that this model has. */
export const PickEffort = request('panel/effort', z.extend(SessionRef, { model: z.optional(z.string()) })).returns();
