import * as z from 'zod/mini';

const count = (fallback: number): z.ZodMiniDefault<z.ZodMiniNumber> => z._default(z.number().check(z.gte(0)), fallback);

/** The machine settings that the supervisor acts on. Windows send them, and it stores the latest. */
export const Settings = z.object({
  claudePath: z._default(z.string(), ''),
  claudeArgs: z._default(z.array(z.string()), []),
  allowBypassPermissions: z._default(z.boolean(), false),
  autoResume: z._default(z.boolean(), true),
  waitOutFailures: z._default(z.boolean(), true),
  keepAwake: z._default(z.boolean(), false),
  editorTools: z._default(z.boolean(), true),
  /** The program and its arguments. */
  notifyProgram: z._default(z.array(z.string()), []),
  sleepAfterMinutes: count(60),
  maskSecrets: z._default(z.boolean(), true),
  serverSpawnMode: z._default(z.enum(['same-dir', 'worktree', 'session']), 'same-dir'),
  serverCapacity: count(32),
  serverRecap: z._default(z.boolean(), false),
  logMaxMegabytes: count(10),
  keepDays: count(14),
  keepMegabytes: count(1024),
  /** The user's own, for projects that set none. */
  landCheck: z._default(z.string(), ''),
  landSquash: z._default(z.boolean(), true),
  landCheckMinutes: count(30),
  /** The user's own, never a workspace's. */
  worktreeSetup: z._default(z.string(), ''),
});
export type Settings = z.infer<typeof Settings>;

/** What a window sends. One from before these settings leaves them out, and must not reset them. */
export const SentSettings = z.extend(Settings, {
  waitOutFailures: z.optional(z.boolean()),
  keepAwake: z.optional(z.boolean()),
  editorTools: z.optional(z.boolean()),
  notifyProgram: z.optional(z.array(z.string())),
  landCheck: z.optional(z.string()),
  landSquash: z.optional(z.boolean()),
  landCheckMinutes: z.optional(z.number().check(z.gte(0))),
  worktreeSetup: z.optional(z.string()),
});
