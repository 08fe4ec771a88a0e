// What a viewer sees of each frame of a Direct Session.
import type {
  SDKAssistantMessage,
  SDKControlResponse,
  SDKPartialAssistantMessage,
  SDKTaskNotificationMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { hash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { plural } from '../../../common/text';
import type { Change } from '../../../protocol/conversation';
import type { Frame } from '../../../protocol/frames';
import { MAX_LINE_BYTES, MIB } from '../../../protocol/limits';
import { effortChosenIn, modelChosenIn, nameChosenIn } from '../../claude/commands';
import { describeHookProblem, messageBlockIn } from '../../claude/hook-events';
import {
  assistantChanges,
  blockId,
  notice,
  put,
  resultChanges,
  sentChanges,
  skippedLine,
  userChanges,
  type Origin,
} from '../../claude/items';
import { parseMessage, type StreamMessage } from '../../claude/stream';
import { COMPACTED } from '../../claude/transcript-items';
import type { RunReport } from '../driver';
import { fold } from './fold';
import { nextBlockIndex } from './fold-turn';
import { narrateServers } from './servers';
import { shellChange, shellReport, shellResultOf } from './shell';
import type { DirectState } from './state';
import { timed } from './turn-time';

export interface Step {
  state: DirectState;
  changes: Change[];
  /** The answer to a control request. */
  response?: SDKControlResponse['response'];
  /** What the user chose, and `claude` has accepted with this frame. */
  chosen?: Pick<RunReport, 'model' | 'effort' | 'name'>;
  shell?: RunReport;
}

/** Folds one frame, and tells what it adds to the conversation. */
export function step(before: DirectState, frame: Frame): Step {
  const message = frame.kind === 'in' || frame.kind === 'out' ? parseMessage(frame.data) : undefined;
  const state = fold(before, frame, message);
  const origin = { uuid: `${before.runId}:${frame.seq}`, at: frame.at };
  const changes: Change[] = [];
  if (frame.seq > before.seq + 1) {
    const text = `${plural(frame.seq - before.seq - 1, 'frame')} of output are missing from Belay's journal here.`;
    changes.push(notice({ ...origin, uuid: `${origin.uuid}:gap` }, 'warning', text));
  }
  try {
    if (frame.kind === 'skip') changes.push(skipped(origin, Number(frame.data)));
    else if (state.stderr.seq === frame.seq) changes.push(stderrChange(state.stderr.itemId, origin, frame.data));
    else if (frame.kind === 'out' && message) {
      changes.push(...timed(narrate(before, message, origin), state, message));
      const response = message.type === 'control_response' ? message.response : undefined;
      const chosen = { model: modelChosenIn(message), effort: effortChosenIn(message), name: nameChosenIn(message) };
      return { state, changes, response, chosen, shell: shellReport(before, message) };
    } else if (state.shell && state.shell !== before.shell) changes.push(shellChange(state.shell));
  } catch {
    // A message of a known type in an unknown shape shows nothing, like one of an unknown type.
  }
  return { state, changes };
}

function skipped(origin: Origin, bytes: number): Change {
  const size = Math.ceil(bytes / MIB);
  return notice(
    origin,
    'warning',
    `A line of ${size} MiB from claude was skipped: the limit is ${MAX_LINE_BYTES / MIB} MiB.`,
  );
}

function stderrChange(itemId: string, origin: Origin, line: string): Change {
  const text = stripVTControlCharacters(line).trimEnd();
  return itemId === origin.uuid
    ? put(origin, { kind: 'stderr', text })
    : { op: 'append', id: itemId, text: `\n${text}` };
}

function narrate(state: DirectState, message: StreamMessage, frame: Origin): Change[] {
  if (message.type === 'stream_event') return narrateStream(state, message, frame);
  const uuid = ('uuid' in message && message.uuid) || frame.uuid;
  const parent = ('parent_tool_use_id' in message && message.parent_tool_use_id) || undefined;
  const origin = { uuid, at: frame.at, parent };
  switch (message.type) {
    case 'command_lifecycle':
      return message.state === 'started' ? (started(state, message.command_uuid, frame) ?? []) : [];
    case 'user': {
      const result = shellResultOf(state, message);
      if (state.shell && result) return [shellChange(state.shell, result)];
      // An echo of merged messages holds them all, so each is shown from what was sent.
      const { content } = message.message;
      const own = started(state, uuid, frame) ?? userChanges(content, origin).filter(isNotice);
      return [...own, ...resultChanges(content)];
    }
    case 'assistant':
      return narrateReply(state, message, origin);
    case 'skipped':
      return [skippedLine(origin, message.excess)];
    case 'result': {
      // A failure of the API has been shown as a reply already, and an interrupt by its own notice.
      const failed = message.subtype !== 'success' && !message.terminal_reason?.startsWith('aborted');
      return [
        ...abandonDraft(state),
        ...(failed ? [notice(origin, 'error', message.errors.join('\n') || message.subtype)] : []),
      ];
    }
    case 'conversation_reset':
      return [notice(origin, 'info', 'The context was cleared: Claude no longer sees what came before.')];
    case 'control_response':
      return narrateServers(state, message, frame);
    case 'control_request':
      if (message.request.subtype === 'can_use_tool' || message.request.subtype === 'elicitation') return [];
      return [
        notice(
          frame,
          'warning',
          `claude asked for something that Belay cannot show (${message.request.subtype}), and was told so.`,
        ),
      ];
    case 'rate_limit_event':
      return narrateLimit(message.rate_limit_info, frame);
    case 'system':
      return narrateSystem(state, message, origin);
    default:
      return [];
  }
}

function started(state: DirectState, id: string, frame: Origin): Change[] | undefined {
  const message = state.messages.find((sent) => sent.id === id);
  return message && (message.started ? [] : sentChanges(message.content, { ...frame, uuid: id }));
}

function isNotice(change: Change): boolean {
  return change.op === 'put' && change.item.kind === 'notice';
}

function narrateReply(state: DirectState, reply: SDKAssistantMessage, origin: Origin): Change[] {
  const { id } = reply.message;
  const changes = assistantChanges(reply, origin, nextBlockIndex(state, id));
  // A block that turns out blank has nothing to replace its draft with.
  return changes.length === 0 && !origin.parent && id === state.reply?.messageId ? abandonDraft(state) : changes;
}

function narrateStream(
  state: DirectState,
  { event, parent_tool_use_id }: SDKPartialAssistantMessage,
  frame: Origin,
): Change[] {
  if (parent_tool_use_id || !state.reply) return [];
  if (event.type === 'message_start') return abandonDraft(state);
  if (!('index' in event)) return [];
  const id = blockId(state.reply.messageId, event.index);
  if (event.type === 'content_block_delta') {
    const { delta } = event;
    const text = delta.type === 'text_delta' ? delta.text : delta.type === 'thinking_delta' ? delta.thinking : '';
    return text ? [{ op: 'append', id, text }] : [];
  }
  if (event.type !== 'content_block_start') return [];
  const { type } = event.content_block;
  const kind = type === 'text' ? 'assistant' : type === 'thinking' ? 'thinking' : undefined;
  return [...abandonDraft(state), ...(kind ? [put(frame, { kind, text: '', streaming: true }, id)] : [])];
}

/** A block that was begun and never came whole is one that `claude` has thrown away, as it does before a retry. */
function abandonDraft({ reply }: DirectState): Change[] {
  return reply?.streaming ? [{ op: 'remove', id: blockId(reply.messageId, reply.index) }] : [];
}

function narrateLimit({ status, resetsAt }: { status: string; resetsAt?: number }, frame: Origin): Change[] {
  if (status === 'allowed') return [];
  const text = status === 'rejected' ? 'You have reached a usage limit.' : 'You are close to a usage limit.';
  // It is repeated with every request, and is worth one line.
  const origin = { ...frame, uuid: `limit:${status}:${resetsAt ?? ''}` };
  return [put(origin, { kind: 'notice', level: 'warning', text, resetsAt: resetsAt && resetsAt * 1000 })];
}

function narrateSystem(
  state: DirectState,
  message: Extract<StreamMessage, { type: 'system' }>,
  origin: Origin,
): Change[] {
  switch (message.subtype) {
    case 'api_retry': {
      const cause = [message.error_status, message.error.replaceAll('_', ' ')].filter(Boolean).join(', ');
      const text = `The request to the model failed (${cause}). Retry ${message.attempt} of ${message.max_retries}.`;
      return [notice({ ...origin, uuid: `${state.runId}:retry:${state.turnSeqs.at(-1) ?? 0}` }, 'warning', text)];
    }
    case 'compact_boundary':
      return [notice(origin, 'info', COMPACTED)];
    case 'local_command_output':
      return [notice(origin, 'info', stripVTControlCharacters(message.content))];
    case 'informational': {
      // Its own words for a block repeat the whole message, with all that Belay attached.
      const text = stripVTControlCharacters(messageBlockIn(message) ?? message.content);
      if (message.tag === 'hook_no_verdict') return [oncePerTurn(state, origin, text)];
      return [notice(origin, message.level === 'warning' ? 'warning' : 'info', text)];
    }
    case 'hook_response': {
      const problem = !state.turn?.interrupted && describeHookProblem(message);
      return problem ? [oncePerTurn(state, origin, problem)] : [];
    }
    case 'task_notification': {
      const inBackground = state.backgroundTasks.some(({ id }) => id === message.task_id);
      // A task in the foreground reports through its own call.
      const isNews = inBackground || message.task_type === 'local_bash' || !state.turn;
      return isNews ? [notice(origin, 'info', endOf(message, state))] : [];
    }
    default:
      // Changes of model are announced under several subtypes, each with its own text.
      return message.subtype.startsWith('model_') && 'content' in message && typeof message.content === 'string'
        ? [notice(origin, 'warning', message.content)]
        : [];
  }
}

/** A hook that is broken fails in the same way at each call. */
function oncePerTurn({ runId, turnSeqs }: DirectState, origin: Origin, text: string): Change {
  const uuid = `${runId}:hook:${turnSeqs.at(-1) ?? 0}:${hash('sha1', text)}`;
  return notice({ ...origin, uuid }, 'warning', text);
}

/** The summary of a stopped task is only its name, and that of an agent only its answer or its error. */
function endOf(task: SDKTaskNotificationMessage, { backgroundTasks }: DirectState): string {
  const name = backgroundTasks.find(({ id }) => id === task.task_id)?.description;
  if ('summary_is_report' in task && task.summary_is_report)
    return `${name ?? 'An agent'} finished:\n\n${task.summary}`;
  if (name && !task.summary.includes(name)) return `${name}: ${task.summary}`;
  return task.status === 'stopped' ? `Stopped: ${task.summary}` : task.summary;
}
