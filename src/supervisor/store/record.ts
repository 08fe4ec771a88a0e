// What is stored of a session. Later releases may only add optional fields, or migrate.
import * as z from 'zod/mini';
import type { ErrorCode } from '../../protocol/errors';
import { KINDS, PERMISSION_MODES } from '../../protocol/session';
import type { ShellResult } from '../../protocol/shell';
import { TerminalSize } from '../../protocol/sessions';
import { FAILURE_CAUSES, TURN_OUTCOMES } from '../../protocol/turn';

/** One launch of `claude`. Its id is also the `BELAY_RUN` that its processes carry. */
const RunRecord = z.object({
  id: z.string().check(z.regex(/^[0-9a-f]{16}$/)),
  kind: z.enum(KINDS),
  startedAt: z.number(),
  /** Stored before the first signal, so that the end is never taken for a crash. */
  endedFor: z.optional(z.enum(['stop', 'sleep', 'move'])),
  /** Belay, and not the user, turned the retry watchdog of its `claude` on. */
  watchdog: z.optional(z.boolean()),
  /** Its `claude` has a prompt among its arguments. */
  prompted: z.optional(z.boolean()),
  /** Its keeper takes the MCP servers' credentials out of what it journals. */
  dropsSecrets: z.optional(z.boolean()),
  /** The rules among its arguments that limit what Claude may read. */
  readRules: z.optional(z.array(z.string())),
});
export type RunRecord = Frozen<z.infer<typeof RunRecord>>;
export type EndReason = NonNullable<RunRecord['endedFor']>;

const Outcome = z.object({
  status: z.enum(['asleep', 'exited', 'crashed', 'error']),
  at: z.number(),
  exitCode: z.nullable(z.number()),
  error: z.optional(z.string()),
  errorCode: z.optional(z.custom<ErrorCode>()),
  /** The error without its next step. */
  cause: z.optional(z.string()),
  /** What starts it again, besides Resume. */
  next: z.discriminatedUnion('is', [
    z.object({ is: z.literal('nothing') }),
    z.object({ is: z.literal('message') }),
    z.object({ is: z.literal('restart'), afterMs: z.number() }),
    /** It has unfinished work, which waits for the user. */
    z.object({ is: z.literal('held') }),
  ]),
});
export type Outcome = z.infer<typeof Outcome>;

const Failure = z.object({
  cause: z.enum(FAILURE_CAUSES),
  /** When requests began to fail. It carries over from turn to turn until one gets a reply. */
  since: z.number(),
  resetsAt: z.optional(z.number()),
  /**
   * `new`: the work may yet go on by itself. `continued`: the next turn has been asked for.
   * `standing`: it waits for the user. `dismissed`: the user has chosen to leave it.
   */
  state: z.enum(['new', 'continued', 'standing', 'dismissed']),
  stateAt: z.number(),
});
export type Failure = z.infer<typeof Failure>;

const LastTurn = z.object({ outcome: z.enum(TURN_OUTCOMES), at: z.number(), text: z.string() });

const TurnRecord = z.extend(LastTurn, {
  /** Its run, and a number that rises with each turn of that run. */
  run: z.string(),
  order: z.number(),
  conversationId: z.optional(z.string()),
  startedAt: z.number(),
  costUsd: z.optional(z.number()),
  failure: z.optional(Failure),
  /** Set when its process died under it. Clients see the turn before it for as long as it may go on. */
  cutOff: z.optional(z.object({ before: z.optional(LastTurn) })),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

/** The user went back to before a message. */
const Rewind = z.object({
  messageId: z.string(),
  /** The first of the messages that `claude` merged with it. */
  firstId: z.optional(z.string()),
  sentAt: z.number(),
  askedAt: z.number(),
  doneAt: z.number(),
  /** The last turn that was abandoned, which its run goes on reporting. */
  turn: z.optional(z.pick(TurnRecord, { run: true, order: true })),
});

/** A permission mode as a run showed it. With no name, it may have changed to any other at that time. */
const SeenMode = z.object({ name: z.optional(z.string()), at: z.number() });
export type SeenMode = z.infer<typeof SeenMode>;

export const WorktreeRecord = z.object({
  path: z.string(),
  /** As Belay made it. The agent may have renamed it, or switched to another. */
  branch: z.string(),
  /** The local branch that it began from, and is to land on. The first release did not keep it. */
  base: z.optional(z.string()),
  /** The commit that it began from. What came before is no work of its own, even if the base lacks it. */
  start: z.optional(z.string()),
  /** The set-up command. It was trusted when the worktree was made. */
  setup: z.optional(z.string()),
  /** Belay has removed it, as its work was merged. */
  removed: z.optional(z.boolean()),
});
export type WorktreeRecord = Frozen<z.infer<typeof WorktreeRecord>>;

export const SessionRecord = z.object({
  id: z.string().check(z.regex(/^[0-9a-f]{8}$/)),
  kind: z.enum(KINDS),
  /** Null until the user or the first message gives one. */
  name: z.nullable(z.string()),
  /** The name that it got from its first message. While that is still its name, Belay asks for a title. */
  untitled: z.optional(z.object({ name: z.string(), tries: z.number(), triedAfter: z.optional(z.number()) })),
  /** The title that the model gave it. While that is its name, the user has not named it. */
  titled: z.optional(z.string()),
  folder: z.string(),
  cwd: z.string(),
  createdAt: z.number(),

  args: z.array(z.string()),
  /** sessions/permission-mode.ts has the rules for these four. Only earlier releases wrote `lastMode`. */
  permissionMode: z.nullable(z.enum(PERMISSION_MODES)),
  seenMode: z.optional(SeenMode),
  lastMode: z.optional(z.string()),
  bypassConfirmed: z.boolean(),
  /** What the user chose, and the next run starts with. */
  model: z.nullable(z.string()),
  effort: z.optional(z.string()),
  /** Folders besides its own that the user has let Claude work in. */
  addedDirs: z.optional(z.array(z.string())),
  size: z.optional(TerminalSize),
  claudePath: z.string(),
  configDir: z.string(),
  /** What the environment names instead, when a wrapper script has chosen `configDir`. */
  namedConfigDir: z.optional(z.string()),
  account: z.object({ salt: z.string(), hash: z.string() }),

  /** Oldest first; the last is the current one. */
  conversationIds: z.array(z.string()),
  /** The last that was opened with `/resume`. Those before it are no part of its history. */
  resumedId: z.optional(z.string()),
  /** Its run has changed conversation, and Belay has yet to check that no other agent has the new one. */
  switched: z.optional(z.boolean()),
  /** The newest that is known to have had a transcript. An empty conversation never takes its place. */
  savedId: z.optional(z.string()),
  /** The conversation that a launch copies, until the copy has a transcript of its own. */
  forkOf: z.optional(z.string()),
  /** Its last message and its transcript's size when the fork was made. The first release did not keep these. */
  forkAt: z.optional(z.object({ uuid: z.string(), bytes: z.number() })),
  /** The conversation that the copy follows in `conversationIds`. Without it, the copy is the first. */
  forkAfter: z.optional(z.string()),
  /** The newest, oldest first. */
  rewinds: z.optional(z.array(Rewind)),
  /** The newest runs, oldest first. */
  runs: z.array(RunRecord),
  /** How the last run ended; null until that is known. Whether it still runs is never stored. */
  outcome: z.nullable(Outcome),
  /** Unexpected ends with no progress between them. */
  deaths: z.number(),
  /** Of the runs that have ended. */
  costUsd: z.nullable(z.number()),
  /** The newest messages that ended runs acknowledged, so that a repeat is not delivered to the next run. */
  messageIds: z.array(z.string()),
  /** The newest files that ended runs edited. */
  editedFiles: z.optional(z.array(z.string())),

  /** The user's own commands that have ended since their last message, which is to take them to Claude. */
  pendingResults: z.optional(z.array(z.custom<ShellResult>())),

  lastTurn: z.optional(TurnRecord),
  planLimits: z.optional(z.array(z.object({ name: z.string(), used: z.number(), resetsAt: z.number() }))),

  /** One that Belay made for it. */
  worktree: z.optional(WorktreeRecord),
  /** The worktree that its conversation was in before the user resumed it elsewhere. */
  leftWorktree: z.optional(z.string()),
  /** Under way. While `kind` is still `from`, it waits for the turn to end, though not past `leaveBy`. */
  move: z.optional(z.object({ from: z.enum(KINDS), to: z.enum(KINDS), leaveBy: z.optional(z.number()) })),
  moveError: z.optional(z.string()),
  /** The newest event to tell the user of. They have been notified of events up to `toldAt`, and seen up to `seenAt`. */
  news: z.optional(z.object({ about: z.enum(['finished', 'crashed', 'failed']), at: z.number() })),
  toldAt: z.optional(z.number()),
  seenAt: z.optional(z.number()),
  /** The newest prompt that the user's notify program has been run for. */
  announcedAt: z.optional(z.number()),
});
export type SessionRecord = Frozen<z.infer<typeof SessionRecord>>;

/** What a launch may change. Only `Session` itself changes the runs and the outcome. */
export type Changes = Partial<SessionRecord> & Partial<Record<'id' | 'runs' | 'outcome', never>>;
/** What may change outside a transaction. */
export type Edits = Changes & { kind?: never };

type Frozen<Value> = { readonly [Key in keyof Value]: Frozen<Value[Key]> };
