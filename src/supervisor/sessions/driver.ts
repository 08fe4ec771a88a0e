// The four kinds share one lifecycle. All that differs between them is behind these interfaces.
import type { ErrorCode } from '../../protocol/errors';
import type { KeeperSpec } from '../../protocol/keeper';
import type { LiveStatus, Prompt, ServedConversation } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';
import type { Settings } from '../../protocol/settings';
import type { Environment } from '../../protocol/supervisor';
import type { Home } from '../../system/state/home';
import type { Program } from '../claude/locate';
import type { DirectState } from '../kinds/direct/state';
import type { FrameConsumer, Run } from '../engine/run';
import type { StopSignal } from '../engine/run-processes';
import type { EndReason, Outcome, RunRecord, SessionRecord } from '../store/record';
import type { Session } from './session';

export interface Driver {
  readonly stopSignal: StopSignal;
  /** Whether an agent that has lost its keeper is still of use, and is left running. */
  readonly servesWithoutKeeper: boolean;
  /** What no other live session may have at the same time. */
  resource(record: SessionRecord): string | undefined;
  plan(launch: Launch): Promise<Plan>;
  watch(session: Session, run: Run, record: RunRecord): Watcher;
  /** What to tell the user, who is calling off the work that the last run left. */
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
}

export interface Plan extends Pick<KeeperSpec, 'args' | 'io' | 'journalBytes'> {
  variables?: Environment;
  conversationIds?: string[];
  /** Shown in the conversation. */
  notice?: string;
}

export interface Problem {
  error: string;
  errorCode?: ErrorCode;
}

export interface Activity {
  status: LiveStatus | 'error';
  prompts: Prompt[];
  problem?: Problem;
  link?: string;
  permissionMode?: string;
  costUsd?: number;
  conversations?: ServedConversation[];
  editedFiles?: string[];
  backgroundTasks?: string[];
  /** When it last finished a turn that the user had not interrupted. */
  finishedAt?: number;
  statusSince?: number;
}

/** What the end of a run means for its session. */
export interface Verdict extends Pick<Outcome, 'status' | 'next'>, Partial<Problem> {
  changes?: Partial<SessionRecord>;
  notice?: string;
}

/** Makes sense of one run. */
export interface Watcher extends FrameConsumer {
  /** Only a Direct Session's journal holds its conversation. */
  readonly direct?: DirectState;
  activity(): Activity;
  /** False when another answer came first. */
  answer(prompt: Prompt, answer: Answer): Promise<boolean>;
  interrupt(): Promise<void>;
  /** Settles once its activity reflects all input that has been sent. */
  catchUp?(): Promise<void>;
  /** Called once, when all the run's processes but its keeper are dead. */
  conclude(endedFor: EndReason | undefined): Promise<Verdict>;
}
