import type { SDKControlRequest, SDKControlResponse, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { ELICITATION } from '../../../common/elicitation';
import { oneLine } from '../../../common/text';
import { nameFromMessage, readUserText } from '../../../common/user-words';
import type { Frame } from '../../../protocol/frames';
import type { PermissionUpdate } from '../../../protocol/session';
import { modelChosenIn } from '../../claude/commands';
import type { ControlResponses } from '../../claude/control';
import { elicitationPrompt } from '../../claude/elicitation';
import { messageBlockIn } from '../../claude/hook-events';
import { textsOf } from '../../claude/items';
import type { StreamMessage } from '../../claude/stream';
import { foldLimits, foldMissingResult, foldResult, foldRetry, foldSubagentRetry } from './fold-outcome';
import { foldTask } from './fold-tasks';
import {
  beginDelegatedTurn,
  beginTurn,
  endTurn,
  foldReply,
  foldResults,
  foldStream,
  interrupt,
  stageTool,
} from './fold-turn';
import { foldServerStates, foldServerStatus } from './servers';
import { shellResultOf } from './shell';
import type { DirectState } from './state';
import { foldTurnStart } from './turn-time';

/** A sender repeats a message within moments, so only the newest ids are worth keeping. */
export const MAX_MESSAGE_IDS = 200;
const STDERR_TAIL_LENGTH = 2_000;
const OPENING_LENGTH = 1_000;
const AGENT_TASKS = ['local_agent', 'local_workflow'];

/** The ids of Belay's own requests say what their responses are. */
export const INITIALIZE_ID = 'initialize';
export const SIGNED_IN_ID = 'signed-in';
export const OPENING_COST_ID = 'opening-cost';

/** The state after one more frame. `message` is the frame's data, if that is a message. */
export function fold(before: DirectState, frame: Frame, message: StreamMessage | undefined): DirectState {
  let state = { ...before, seq: frame.seq, at: frame.at };
  if (frame.seq > before.seq + 1) {
    state = { ...state, gap: { seq: frame.seq, mended: false }, reply: null, turnSeqs: [before.seq + 1] };
  }
  if (frame.kind === 'exit') return { ...state, exited: true };
  if (!message) return frame.kind === 'err' || frame.kind === 'out' ? foldStderr(state, frame) : state;
  try {
    if (frame.kind === 'in') return foldInput(state, message);
    if (message.type !== 'control_response') state.outputAt = frame.at;
    return foldTurnStart(foldOutput(state, message), message);
  } catch {
    // A message of a known type in an unknown shape changes nothing, like one of an unknown type.
    return state;
  }
}

function foldStderr(state: DirectState, { seq, data }: Frame): DirectState {
  const itemId = state.stderr.seq === seq - 1 ? state.stderr.itemId : `${state.runId}:${seq}`;
  return { ...state, stderr: { itemId, seq, tail: `${state.stderr.tail}${data}\n`.slice(-STDERR_TAIL_LENGTH) } };
}

function foldInput(state: DirectState, message: StreamMessage): DirectState {
  if (message.type === 'control_response') return foldAnswer(state, message);
  if (message.type === 'control_request' && message.request.subtype === 'interrupt') return interrupt(state);
  if (message.type === 'bash_command') {
    const { uuid: id, command } = message;
    return {
      ...state,
      shell: { id, command, at: state.at },
      messageIds: [...state.messageIds, id].slice(-MAX_MESSAGE_IDS),
    };
  }
  if (message.type !== 'user' || !message.uuid) return state;
  const { content } = message.message;
  return {
    ...state,
    messages: [...state.messages, { id: message.uuid, seq: state.seq, at: state.at, content, started: false }],
    messageIds: [...state.messageIds, message.uuid].slice(-MAX_MESSAGE_IDS),
    firstWords: state.firstWords ?? nameFromMessage(textsOf(content)),
    opening: oneLine(`${state.opening ?? ''} ${readUserText(textsOf(content)).words}`, OPENING_LENGTH),
  };
}

function foldOutput(before: DirectState, message: StreamMessage): DirectState {
  if (message.type === 'stream_event') return foldStream(before, message);
  // The id in a `conversation_reset` is not the new conversation's, so it is read from the messages that follow.
  const id =
    'session_id' in message && !('parent_tool_use_id' in message && message.parent_tool_use_id) && message.session_id;
  const state = id && id !== before.conversationId ? { ...before, conversationId: id } : before;
  switch (message.type) {
    case 'command_lifecycle':
      if (message.state === 'queued') return state;
      return (message.state === 'started' ? start : drop)(state, message.command_uuid);
    case 'user':
      if (shellResultOf(state, message)) return { ...state, shell: undefined };
      return foldResults(message.uuid ? start(state, message.uuid) : state, message.message.content);
    case 'assistant':
      return foldReply({ ...state, model: modelChosenIn(message) ?? state.model }, message);
    case 'result':
      return foldEnd(state, message);
    case 'tool_progress':
      return foldSubagentRetry(state, message);
    case 'rate_limit_event':
      return foldLimits(state, message.rate_limit_info);
    case 'conversation_reset':
      return { ...state, done: [], cost: { ...state.cost, total: 0 } };
    case 'control_request':
      return foldRequest(state, message);
    case 'skipped':
      // A prompt must show its whole input, so this one is refused. Left open, it would hold the turn up for ever.
      return message.request_id ? { ...state, unsupported: [...state.unsupported, message.request_id] } : state;
    case 'control_cancel_request':
      return closePrompt(state, message.request_id);
    case 'control_response':
      return foldResponse(foldServerStatus(closePrompt(state, message.response.request_id), message), message);
    case 'system':
      return foldSystem(foldTask(state, message), message);
    default:
      return state;
  }
}

function foldEnd(before: DirectState, result: SDKResultMessage): DirectState {
  const state = endTurn((result.user_message_uuids ?? []).reduce(drop, foldResult(before, result)));
  const goesOn = state.hasSubagents && state.lastTurn?.outcome === 'done';
  return goesOn && before.turn ? beginDelegatedTurn(state, before.turn) : state;
}

function start(before: DirectState, id: string): DirectState {
  if (!before.messages.some((message) => message.id === id && !message.started)) return before;
  // No result marks the end of subagents that were interrupted.
  const state = before.turn?.delegated && before.turn.interrupted ? endTurn(foldMissingResult(before)) : before;
  return { ...beginTurn(state), messages: state.messages.map((m) => (m.id === id ? { ...m, started: true } : m)) };
}

/** A message that has been taken up stays until its turn ends: only then is the transcript sure to have it. */
function drop(state: DirectState, id: string): DirectState {
  const rest = { ...state, messages: state.messages.filter((message) => message.id !== id || message.started) };
  const calledOff = state.turn?.imminentId === id && rest.messages.every(({ started }) => !started);
  return calledOff ? endTurn(foldMissingResult(rest)) : rest;
}

function foldSystem(state: DirectState, message: Extract<StreamMessage, { type: 'system' }>): DirectState {
  switch (message.subtype) {
    case 'session_state_changed':
      return message.state === 'idle' ? becomeIdle(state) : { ...state, busy: true };
    case 'api_retry':
      return foldRetry(state, message);
    case 'init':
      return withMode(
        { ...foldServerStates(state, message.mcp_servers), model: message.model },
        message.permissionMode,
      );
    case 'informational': {
      const blocked = messageBlockIn(message);
      return blocked && state.turn ? { ...state, turn: { ...state.turn, blocked } } : state;
    }
    case 'status':
      return withMode({ ...state, compacting: message.status === 'compacting' }, message.permissionMode);
    case 'background_tasks_changed': {
      const tasks = message.tasks.filter(({ ambient }) => !ambient);
      const backgroundTasks = tasks.map(({ task_id, description }) => ({ id: task_id, description }));
      return {
        ...state,
        backgroundTasks,
        hasSubagents: tasks.some(({ task_type }) => AGENT_TASKS.includes(task_type)),
      };
    }
    default:
      return state;
  }
}

/** `claude` is idle, so messages from before a gap in the journal are done, though we never saw their end. */
function becomeIdle(state: DirectState): DirectState {
  const messages = state.messages.filter(({ seq }) => seq > (state.gap?.seq ?? 0));
  return endTurn({ ...foldMissingResult(state), busy: false, messages });
}

function withMode(state: DirectState, mode: string | undefined): DirectState {
  return mode ? { ...state, modes: { current: mode } } : state;
}

function foldRequest(state: DirectState, { request_id: id, request }: SDKControlRequest): DirectState {
  if (state.prompts.some((prompt) => prompt.id === id)) return state;
  if (request.subtype === 'elicitation')
    return { ...state, prompts: [...state.prompts, elicitationPrompt(id, request, state.at)] };
  if (request.subtype !== 'can_use_tool') return { ...state, unsupported: [...state.unsupported, id] };
  const prompt = {
    id,
    tool: request.tool_name,
    input: { ...request.input },
    askedAt: state.at,
    toolUseId: request.tool_use_id,
    reason: request.decision_reason,
    suggestions: request.suppress_always_allow_rule ? undefined : request.permission_suggestions,
  };
  return stageTool({ ...state, prompts: [...state.prompts, prompt] }, request.tool_use_id, 'asked');
}

function foldAnswer(state: DirectState, { response }: SDKControlResponse): DirectState {
  const allowed = response.subtype === 'success' && response.response?.behavior === 'allow';
  const toolUseId = state.prompts.find(({ id }) => id === response.request_id)?.toolUseId;
  const updates = (allowed && (response.response?.updatedPermissions as PermissionUpdate[] | undefined)) || [];
  const sessionGrants =
    state.sessionGrants || updates.some(({ type, destination }) => destination === 'session' && type !== 'setMode');
  return closePrompt(
    stageTool({ ...state, sessionGrants }, toolUseId, allowed ? 'called' : 'denied'),
    response.request_id,
  );
}

function closePrompt(state: DirectState, id: string): DirectState {
  const unsupported = state.unsupported.filter((other) => other !== id);
  const open = state.prompts.some((prompt) => prompt.id === id);
  return { ...state, unsupported, prompts: open ? state.prompts.filter((prompt) => prompt.id !== id) : state.prompts };
}

function foldResponse(before: DirectState, { response }: SDKControlResponse): DirectState {
  if (response.subtype !== 'success') return before;
  if (response.request_id.startsWith(SIGNED_IN_ID)) return { ...before, signedOut: false };
  if (response.request_id === OPENING_COST_ID) {
    const opening = (response.response as ControlResponses['get_usage']).session.total_cost_usd;
    return before.cost.total === null ? { ...before, cost: { ...before.cost, opening, total: opening } } : before;
  }
  if (!response.request_id.startsWith(INITIALIZE_ID)) {
    // A resumed conversation brings its model along, which before a turn only the context's usage tells.
    const { mode, model } = response.response ?? {};
    const state = typeof model === 'string' ? { ...before, model } : before;
    return typeof mode === 'string' ? withMode(state, mode) : state;
  }
  const { account, current_permission_mode, session_state, models } = (response.response ??
    {}) as ControlResponses['initialize'];
  const signedOut = account?.tokenSource === 'none' && !account.apiKeySource && account.apiProvider === 'firstParty';
  const state = withMode(
    { ...before, ready: true, modelNames: namesOf(models), signedOut: before.ready ? before.signedOut : signedOut },
    current_permission_mode,
  );
  if (!state.gap || state.gap.mended) return state;

  // `claude` lists only its own prompts again, so a server's question stays while anything waits for the user.
  const prompts = state.prompts.filter(({ tool }) => tool === ELICITATION && session_state === 'requires_action');
  const mended = { ...state, prompts, gap: { ...state.gap, mended: true } };
  const restored = session_state === 'idle' ? becomeIdle(mended) : { ...beginTurn(mended), busy: true };
  return (response.pending_permission_requests ?? []).reduce(foldRequest, restored);
}

/** Several choices can stand for one model. "Default" says least about it, so that one is left out. */
function namesOf(models: ControlResponses['initialize']['models'] = []): DirectState['modelNames'] {
  const named = models.filter(({ value }) => value !== 'default');
  return [
    ...named.map(({ value, displayName }): [string, string] => [value, displayName]),
    ...named.map(({ value, resolvedModel, displayName }): [string, string] => [resolvedModel ?? value, displayName]),
  ];
}
