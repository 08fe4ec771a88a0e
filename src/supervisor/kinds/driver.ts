// The four kinds share one lifecycle. All that differs between them is behind these interfaces.
import type { Change, Details, QueuedMessage } from '../../protocol/conversation';
import type { ErrorCode } from '../../protocol/errors';
import type { Input, KeeperSpec } from '../../protocol/keeper';
import type { LiveStatus, Prompt, ServedConversation } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';
import type { Settings } from '../../protocol/settings';
import type { ShellResult } from '../../protocol/shell';
import type { Environment } from '../../protocol/supervisor';
import type { PlanLimit } from '../../protocol/turn';
import type { CommandOutput } from '../../protocol/turns';
import type { StopSignal } from '../../system/processes/run';
import type { Home } from '../../system/state/home';
import type { Clock } from '../../system/timing';
import type { ControlName, ControlRequest, ControlResponses } from '../claude/control';
import type { Program } from '../claude/locate';
import type { ConversationFeed } from '../conversation/feed';
import type { FrameConsumer, RunHandle } from '../engine/run';
import type { Viewers } from '../engine/viewers';
import type { EndReason, Outcome, RunRecord, SeenMode, SessionRecord } from '../store/record';
import type { EndedTurn, OpenTurn } from './turn';

/** What a kind can do. Code outside `kinds` asks this, and never which kind a session is. */
export interface Abilities {
  /** Take messages and control requests from Belay. Its next run continues the work that its last run left. */
  takeMessages?: true;
  /** Have its processes ended while it is idle, until the next message. */
  sleep?: true;
  /** Hand its conversation to another kind. */
  move?: true;
  /** Run many conversations at once. A folder has one such session. */
  serveMany?: true;
  /** Run in a PTY that viewers attach to. */
  showTerminal?: true;
  /** Be used from claude.ai, which needs the user's consent. */
  useRemoteControl?: true;
  /** Stay useful after its keeper has died, so Belay leaves it running. */
  outliveKeeper?: true;
}

export interface Driver {
  readonly can: Abilities;
  readonly stopSignal: StopSignal;
  /** What no other live session may have at the same time. */
  resource(record: SessionRecord): string | undefined;
  /** Throws if a move to this kind would fail. With `trust`, the user has just agreed to trust the folder. */
  checkMove?(program: Program, cwd: string, trust: boolean): Promise<void>;
  plan(launch: Launch): Promise<Plan>;
  watch(host: RunHost): Watcher;
  /** For a kind whose journal holds its conversation: what an ended run adds to it. */
  replay?(home: Home, record: SessionRecord, run: RunRecord): Promise<Replay>;
  /** What to tell the user, who is cancelling the work that the last run left. */
  abandon?(home: Home, record: SessionRecord): Promise<string | undefined>;
}

export interface Launch {
  home: Home;
  settings: Settings;
  /** As it was before this launch. */
  record: SessionRecord;
  run: RunRecord;
  program: Program;
  /** Where the keeper will listen. */
  address: string;
  /** The message that continues a failed turn. A run that has work of the last one to take up does without it. */
  continuation?: string;
}

export interface Plan extends Pick<KeeperSpec, 'args' | 'io' | 'journalBytes'> {
  variables?: Environment;
  conversationIds?: readonly string[];
  /** Whether it continues a transcript. */
  resumes?: boolean;
  /** Shown in the conversation. */
  notice?: string;
  /** Whether `args` has a prompt, which begins a turn. */
  prompted?: boolean;
  /** The last run finished its turn unseen, with this reply. */
  unseenReply?: string;
}

/** All that a watcher may know of its session, and do to it. */
export interface RunHost {
  readonly home: Home;
  readonly clock: Clock;
  readonly run: RunHandle;
  readonly runRecord: RunRecord;
  readonly conversation: Pick<ConversationFeed, 'push' | 'reset' | 'watched'>;
  record(): SessionRecord;
  settings(): Settings;
  /** Making the same report again changes nothing. */
  report(report: RunReport): void;
  /** Says that `activity` may have changed without a new frame. */
  notify(): void;
  /** Ends a run that is alive and no longer works. Its verdict then says whether it restarts. */
  abort(): void;
}

/** What a run has shown that belongs in its session's record. */
export interface RunReport {
  conversationId?: string | null;
  /** A conversation that the user has opened in place of the one before, which it does not continue. */
  resumedId?: string;
  /** The name of a session that has none yet. */
  firstWords?: string | null;
  mode?: SeenMode;
  configDir?: string;
  /** The user has just chosen these. */
  name?: string;
  model?: string;
  effort?: string;
  /** A command of the user's own has ended. */
  shellResult?: ShellResult;
  /** The ids of such results that have reached the conversation. */
  deliveredResults?: string[];
  /** Report it before `activity` shows that the turn is over. */
  lastTurn?: EndedTurn;
}

/** Makes sense of one run. */
export interface Watcher extends FrameConsumer {
  /** Present if its kind can `takeMessages`. */
  readonly agent?: Agent;
  /** Present if its kind can `showTerminal`. */
  readonly viewers?: Viewers;
  activity(): Activity;
  /** What the run has added to the conversation up to this instant. */
  replay?(): Replay;
  /** False when another answer came first. */
  answer(prompt: Prompt, answer: Answer): Promise<boolean>;
  interrupt(): Promise<void>;
  /** Also takes back the messages that would begin the next turn, and returns their text. */
  interruptAndWithdraw?(): Promise<string[]>;
  /** Reports what `claude` does not tell by itself, for the run that is to continue this one's conversation. */
  lookAgain?(): Promise<void>;
  /** Present if its kind can `showTerminal`. Puts text in the input box, or fails if that is not what takes keys. */
  paste?(text: string): Promise<void>;
  /** What the user has typed and not sent. It ends with the run. */
  unsentText?(): Promise<string | undefined>;
  /** Called once, when all the run's processes but its keeper are dead. */
  conclude(endedFor: EndReason | undefined): Promise<Verdict>;
}

/** A running `claude` that takes messages and control requests. */
export interface Agent {
  readonly tasks: Tasks;
  /** Settles once the message is durable, and shows in the watcher's activity. */
  send(message: Input): Promise<void>;
  /** Settles once the watcher's activity shows all input so far, including a message acknowledged a moment ago. */
  catchUp(): Promise<unknown>;
  /** `deadlineMs` is for a request that waits for the model or a server. */
  ask<Name extends ControlName>(request: ControlRequest<Name>, deadlineMs?: number): Promise<ControlResponses[Name]>;
  /** Returns the messages that were queued. */
  interruptAndWithdraw(): Promise<QueuedMessage[]>;
  /** The ids of the results of the user's commands that a message is already taking to Claude. */
  resultsUnderWay(): string[];
  /** The user has signed in since `claude` said that they had not. */
  noteSignedIn(): void;
}

/** The commands and subagents that a running `claude` has started, by the ids of their tool calls. */
export interface Tasks {
  /** The ids of those that have not ended. */
  runningFor(callIds: Set<string>): string[];
  readOutput(callId: string): Promise<CommandOutput | null>;
}

export interface Replay {
  /** The time that it has got to. */
  at: number;
  /** Whether more replies may follow without another message. */
  working: boolean;
  narrate(tell: (change: Change) => void): Promise<void>;
  /** Adds each message that the journal has as still queued. */
  queued: Change[];
  details: Details;
}

export interface Problem {
  error: string;
  errorCode?: ErrorCode;
  /** The error without its next step, for when Belay takes another. */
  cause?: string;
}

export interface Activity {
  status: LiveStatus | 'error';
  prompts: Prompt[];
  problem?: Problem;
  link?: string;
  mode?: string;
  /** Of `claude` itself, if it has told. Behind a wrapper script that is not the run's agent. */
  pid?: number;
  costUsd?: number;
  conversations?: ServedConversation[];
  editedFiles?: string[];
  backgroundTasks?: string[];
  /** Whether the user has allowed something "for this session", which only this process remembers. */
  sessionGrants?: boolean;
  /** Whether Belay has sent this run a message. */
  hadMessage?: boolean;
  /** The start of what the user has said to this run. */
  opening?: string;
  /** The id of the user's own command that is running. */
  runningShell?: string;
  lastFrameAt?: number;
  /** When the user last typed in its terminal. */
  typedAt?: number;
  turn?: OpenTurn;
  planLimits?: PlanLimit[];
}

/** What the end of a run means for its session. */
export interface Verdict extends Pick<Outcome, 'status' | 'next'>, Partial<Problem> {
  changes?: Partial<Pick<SessionRecord, 'deaths' | 'messageIds' | 'costUsd' | 'size'>>;
  notice?: string;
}
