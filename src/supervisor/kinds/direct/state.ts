// All that Belay knows about a Direct Session's run. It is plain data, and a pure fold over the run's frames.
import type { SDKAssistantMessageError } from '@anthropic-ai/claude-agent-sdk';
import type { Command, Details } from '../../../protocol/conversation';
import type { Prompt } from '../../../protocol/session';
import type { PlanLimit } from '../../../protocol/turn';
import type { Content } from '../../claude/stream';
import type { EndedTurn, OpenTurn, Retry } from '../turn';

/** An acknowledged message whose turn has not ended. */
export interface Message {
  id: string;
  seq: number;
  at: number;
  content: Content;
  started: boolean;
}

export interface ToolCall {
  id: string;
  /** The tool and what it acts on, in one line. */
  summary: string;
  /** `asked`: its prompt is open, so it has not run. `called`: it may be running. */
  stage: 'called' | 'asked' | 'denied' | 'finished';
  /** The file that it edits. */
  file?: string;
}

export interface Turn {
  /** Its first frame. */
  seq: number;
  startedAt: number;
  /** The time that `claude` gave the message that began it. */
  recordedAt?: number;
  /** Whether a reply has begun, if only one that `claude` made up to report an error. */
  worked: boolean;
  /** Whether the model itself has replied. */
  progressed?: boolean;
  /** The end of its newest text. */
  words?: string;
  error?: SDKAssistantMessageError;
  retry?: Retry;
  interrupted: boolean;
  /** It began as the work of subagents that the turn before left running. */
  delegated?: boolean;
  /** The message that was next, when an Interrupt came before the turn had begun. */
  imminentId?: string;
  /** Why a hook of the user's kept its message from the model. */
  blocked?: string;
  tools: ToolCall[];
}

/** A subagent, or a command that is in the background or has run for a while. */
export interface Task extends Command {
  id: string;
  isCommand: boolean;
}

/** Where the model is in its reply. */
export interface Reply {
  messageId: string;
  index: number;
  /** Whether the block at `index` is being streamed. */
  streaming: boolean;
}

export interface DirectState {
  runId: string;
  seq: number;
  /** The time of the last frame. */
  at: number;
  /** Whether the keeper saw `claude` end. If not, `claude` may have done more than the journal has. */
  exited: boolean;
  ready: boolean;
  signedOut: boolean;
  conversationId: string | null;
  /** Whether `claude` says that it is working. */
  busy: boolean;
  compacting: boolean;

  messages: Message[];
  /** The start of each message that was answered a moment ago. */
  done: { id: string; at: number; text: string }[];
  /** The newest messages, finished or not. */
  messageIds: string[];
  firstWords: string | null;
  /** The start of all that the user has said, to make a title from. */
  opening?: string;
  prompts: Prompt[];
  /** Requests of `claude` that Belay cannot show, and has yet to refuse. */
  unsupported: string[];
  turn: Turn | null;
  reply: Reply | null;
  finishedTurns: number;
  lastTurn: EndedTurn | null;
  /** When `claude` last printed anything but an answer to Belay. */
  outputAt: number;
  planLimits: PlanLimit[];
  /** When the usage limit that has been reached resets. */
  limitResetsAt: number | null;
  /** Where the newest turns begin, for a viewer that reads only the journal's tail. */
  turnSeqs: number[];

  /** The first frame after the newest gap, and whether state and prompts have been asked for anew since. */
  gap: { seq: number; mended: boolean } | null;
  /** The item that consecutive lines of stderr go to, and the end of all that was written there. */
  stderr: { itemId: string; seq: number; tail: string };

  backgroundTasks: Details['backgroundTasks'];
  tasks?: Task[];
  /** Whether a background task is a subagent, whose end `claude` waits for and acts on. */
  hasSubagents: boolean;
  /** The model that the next request goes to, as `claude` last named it. */
  model: string | null;
  /** What `claude` calls each of its models, by alias and by id. */
  modelNames: [model: string, name: string][];
  /** The permission mode, in the shape that released checkpoints have. */
  modes: { current: string } | null;
  /** The running total of `claude` at launch and now, and what this run has spent; `/clear` restarts the total. */
  cost: { opening: number; total: number | null; spent: number };
  editedFiles: string[];
  /** Whether the user has granted rules or folders for this process only. */
  sessionGrants: boolean;
  /** The user's own command that is running. */
  shell?: { id: string; command: string; at: number };
  /** What is known of the MCP servers: how often `claude` has told, and whether to ask again. */
  servers?: { answers: number; failed: string[]; stale?: 'starting' | 'changed' };
}

export function initialState(runId: string): DirectState {
  return {
    runId,
    seq: 0,
    at: 0,
    exited: false,
    ready: false,
    signedOut: false,
    conversationId: null,
    busy: false,
    compacting: false,
    messages: [],
    done: [],
    messageIds: [],
    firstWords: null,
    prompts: [],
    unsupported: [],
    turn: null,
    reply: null,
    finishedTurns: 0,
    lastTurn: null,
    outputAt: 0,
    planLimits: [],
    limitResetsAt: null,
    turnSeqs: [],
    gap: null,
    stderr: { itemId: '', seq: -1, tail: '' },
    backgroundTasks: [],
    hasSubagents: false,
    model: null,
    modelNames: [],
    modes: null,
    cost: { opening: 0, total: null, spent: 0 },
    editedFiles: [],
    sessionGrants: false,
  };
}

export function isWorking(state: DirectState): boolean {
  return state.busy || state.turn !== null || state.messages.length > 0;
}

/** A message that `claude` has yet to take up counts as a turn, so that it is never lost without a word. */
export function openTurnOf({ turn, messages: [next], seq, outputAt }: DirectState): OpenTurn | undefined {
  if (!turn) return next && { order: seq, startedAt: next.at, outputAt: next.at, progressed: false };
  const { startedAt, interrupted, progressed = false } = turn;
  return {
    order: turn.seq,
    startedAt,
    progressed,
    interrupted,
    outputAt: Math.max(outputAt, startedAt),
    doing: turn.tools.findLast(({ stage }) => stage === 'called')?.summary ?? turn.words,
    retry: interrupted ? undefined : turn.retry,
  };
}
