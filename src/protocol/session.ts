// A session as clients see it.
import type { ErrorCode } from './errors';
import type { Landing } from './landing';
import type { FailureCause, LastTurn, PlanLimit, TurnFacts, Waiting } from './turn';

export const KINDS = ['direct', 'server', 'interactive', 'terminal'] as const;
export type Kind = (typeof KINDS)[number];

export const PERMISSION_MODES = ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** Undefined for a mode of `claude` that Belay cannot choose. */
export function knownMode(name: string | null | undefined): PermissionMode | undefined {
  return PERMISSION_MODES.find((mode) => mode === name);
}

export type LiveStatus = 'starting' | 'running' | 'ready' | 'working' | 'needs_input' | 'idle';
export type EndedStatus = 'asleep' | 'exited' | 'crashed' | 'error';
export type Status = LiveStatus | EndedStatus | 'orphan';

export type ToolInput = Record<string, unknown>;

/** A change of permissions that `claude` offers with a prompt, and takes back with the answer. */
export type PermissionUpdate = { destination: string } & (
  | { type: 'addRules' | 'replaceRules' | 'removeRules'; behavior: string; rules: PermissionRule[] }
  | { type: 'setMode'; mode: string }
  | { type: 'addDirectories' | 'removeDirectories'; directories: string[] }
);

export interface PermissionRule {
  toolName: string;
  ruleContent?: string;
}

export interface Prompt {
  id: string;
  tool: string;
  /** The real input: never masked or shortened. */
  input: ToolInput;
  askedAt: number;
  toolUseId?: string;
  /** Why `claude` asks, when it says. */
  reason?: string;
  suggestions?: PermissionUpdate[];
  /** Names of the other live sessions that have edited the file that this prompt would change. */
  alsoEditedBy?: string[];
}

/** A conversation in a `claude` that is no session of Belay's: one that a bridge serves, or an external one. */
export interface ServedConversation {
  conversationId: string;
  cwd: string;
  name: string;
  pid: number;
  status: LiveStatus;
}

/** What a session has to tell the user, until it has been seen or answered. */
export interface Attention {
  /** `crashed` also stands for a turn that has failed. The session's `failure` tells them apart. */
  about: 'needs_input' | 'finished' | 'crashed';
  at: number;
  /** Whether some window has shown its notification. */
  told: boolean;
}

export interface ChangeTotals {
  files: number;
  added: number;
  removed: number;
}

/** Where a session's work meets other work. */
export interface Overlap {
  /** `collision`: both changed the files in one checkout. `conflict` and `base`: a merge would conflict in them. */
  is: 'collision' | 'conflict' | 'base';
  /** The other session's name, or the base branch. */
  with: string;
  /** The other session. */
  id?: string;
  /** The first of them, and how many there are. */
  files: string[];
  count: number;
}

export interface SessionView {
  id: string;
  kind: Kind;
  name: string;
  /** The project: a real path, with links resolved. */
  folder: string;
  /** Where `claude` runs: the folder, or a git worktree of it. */
  cwd: string;
  createdAt: number;
  status: Status;
  /** Whether processes may be running. Status `error` goes with either. */
  live: boolean;
  /** Changes with each launch of `claude`. */
  runId: string | null;
  pid: number | null;
  keeperPid: number | null;
  conversationId: string | null;
  link: string | null;
  exitCode: number | null;
  /** What is wrong and what to do. A live session can have one too, such as being signed out. */
  error: string | null;
  errorCode: ErrorCode | null;
  prompts: Prompt[];
  permissionMode: string | null;
  /** The level that the user has chosen, if any. */
  effort?: string;
  costUsd: number | null;
  /** Ended, and a message starts it again. */
  wakesOnMessage: boolean;
  /** When Belay will start it again by itself. */
  restartAt: number | null;
  /** It has unfinished work that Belay did not continue by itself; Resume does. */
  heldBack: boolean;
  conversations: ServedConversation[];
  /** Their descriptions. Those of a terminal are known only between turns. */
  backgroundTasks: string[];
  attention: Attention | null;
  /** The kind that it is waiting to become, or starting as. */
  movingTo: Kind | null;
  /** Why its last move failed. */
  moveError: string | null;
  lastTurn: LastTurn | null;
  turn: TurnFacts | null;
  /** Meanwhile `status` is `working`, even if no process is. */
  waiting: Waiting | null;
  /** Why the last turn failed, while that waits for the user. */
  failure: FailureCause | null;
  /** As of its last request to the model. Empty but for a subscriber's Direct Session. */
  planLimits: PlanLimit[];
  /** Of its worktree. */
  branch: string | null;
  /** What its turns that have ended changed. Null while that is nothing, and outside git. */
  changes: ChangeTotals | null;
  /** The ids of the sessions whose work would conflict with this one's. */
  conflicts: string[];
  overlaps: Overlap[];
  landing: Landing | null;
  /** Where its permission rules come from, besides its folder. An older supervisor does not tell. */
  ruleSources?: { configDir: string; ofArguments: readonly string[] };
}
