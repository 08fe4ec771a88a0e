// The part of the fold that follows the model through one turn.
import type { SDKAssistantMessage, SDKPartialAssistantMessage } from '@anthropic-ai/claude-agent-sdk';
import { endOf, oneLine } from '../../../common/text';
import { editedFileOf, summarizeCall } from '../../../common/tools';
import type { ToolInput } from '../../../protocol/session';
import { textAndImages } from '../../claude/items';
import type { Content } from '../../claude/stream';
import type { DirectState, ToolCall, Turn } from './state';

/** A transcript lags by moments, so only a turn's newest calls can be missing from it. */
const MAX_TOOL_CALLS = 50;
const MAX_TURN_SEQS = 50;
const MAX_EDITED_FILES = 500;
const SUMMARY_LENGTH = 300;
/** A system writes files out within about half a minute, after which a power cut no longer loses them. */
const UNSYNCED_MS = 120_000;
const MAX_DONE = 20;

export function beginTurn(state: DirectState): DirectState {
  if (state.turn) return state;
  const turnSeqs = [...state.turnSeqs, state.seq].slice(-MAX_TURN_SEQS);
  const turn = { seq: state.seq, startedAt: state.at, worked: false, interrupted: false, tools: [] };
  return { ...state, turn, turnSeqs };
}

export function endTurn(state: DirectState): DirectState {
  const answered = state.messages
    .filter(({ started }) => started && state.turn?.worked)
    .map(({ id, at, content }) => ({ id, at, text: oneLine(textAndImages(content).text, SUMMARY_LENGTH) }))
    // A slash command need not leave a record.
    .filter(({ text }) => !text.startsWith('/'));
  const done = [...state.done, ...answered].filter(({ at }) => at > state.at - UNSYNCED_MS).slice(-MAX_DONE);
  const messages = state.messages.filter(({ started }) => !started);
  return { ...state, turn: null, reply: null, compacting: false, messages, done };
}

/** Subagents that outlast their turn count as the next one, so their waits show and a crash is known to cut work off. */
export function beginDelegatedTurn(state: DirectState, { startedAt, retry }: Turn): DirectState {
  return withTurn(beginTurn(state), (turn) => ({ ...turn, startedAt, retry, worked: true, delegated: true }));
}

/** `claude` applies an Interrupt that comes just before a turn to that turn. */
export function interrupt(state: DirectState): DirectState {
  if (state.turn) return withTurn(state, (turn) => ({ ...turn, interrupted: true }));
  const imminentId = state.messages[0]?.id;
  return imminentId ? withTurn(beginTurn(state), (turn) => ({ ...turn, interrupted: true, imminentId })) : state;
}

function withTurn(state: DirectState, change: (turn: Turn) => Turn): DirectState {
  return state.turn ? { ...state, turn: change(state.turn) } : state;
}

export function stageTool(state: DirectState, id: string | undefined, stage: ToolCall['stage']): DirectState {
  const staged = (call: ToolCall): ToolCall => (call.id === id && call.stage !== 'denied' ? { ...call, stage } : call);
  return withTurn(state, (turn) => ({ ...turn, tools: turn.tools.map(staged) }));
}

export function describeCall(id: string, tool: string, input: ToolInput): ToolCall {
  return { id, summary: summarizeCall(tool, input), stage: 'called' };
}

/** The place in the model's reply of the next block that arrives whole. */
export function nextBlockIndex({ reply }: DirectState, messageId: string): number {
  if (reply?.messageId !== messageId) return 0;
  return reply.streaming ? reply.index : reply.index + 1;
}

export function foldStream(state: DirectState, { event, parent_tool_use_id }: SDKPartialAssistantMessage): DirectState {
  if (parent_tool_use_id) return state;
  if (event.type === 'message_start') {
    return { ...progress(work(state)), reply: { messageId: event.message.id, index: -1, streaming: false } };
  }
  if (event.type !== 'content_block_start' || !state.reply) return state;
  return { ...state, reply: { ...state.reply, index: event.index, streaming: true } };
}

export function foldReply(
  before: DirectState,
  { message, error, parent_tool_use_id }: SDKAssistantMessage,
): DirectState {
  let state = before;
  if (!parent_tool_use_id) {
    const index = nextBlockIndex(before, message.id) + message.content.length - 1;
    const signedOut = message.model === '<synthetic>' && !error ? before.signedOut : error === 'authentication_failed';
    state = { ...work(before), reply: { messageId: message.id, index, streaming: false }, signedOut };
    const words = endOf(textAndImages(message.content as Content).text, SUMMARY_LENGTH);
    state = withTurn(state, (turn) => (error ? { ...turn, error } : { ...turn, words: words || turn.words }));
  }
  if (!error && message.model !== '<synthetic>') state = progress(state);
  for (const block of message.content) {
    if (block.type !== 'tool_use') continue;
    const input = block.input as ToolInput;
    const call = { ...describeCall(block.id, block.name, input), file: editedFileOf(block.name, input) };
    state = withTurn(state, (turn) => ({ ...turn, tools: [...turn.tools, call].slice(-MAX_TOOL_CALLS) }));
  }
  return state;
}

export function foldResults(before: DirectState, content: Content): DirectState {
  let state = before;
  for (const block of typeof content === 'string' ? [] : content) {
    if (block.type !== 'tool_result') continue;
    const file = block.is_error ? undefined : state.turn?.tools.find(({ id }) => id === block.tool_use_id)?.file;
    state = stageTool(state, block.tool_use_id, 'finished');
    if (file && !state.editedFiles.includes(file)) {
      state = { ...state, editedFiles: [...state.editedFiles, file].slice(-MAX_EDITED_FILES) };
    }
  }
  return state;
}

function work(state: DirectState): DirectState {
  return state.turn?.worked ? state : withTurn(beginTurn(state), (turn) => ({ ...turn, worked: true }));
}

function progress(state: DirectState): DirectState {
  return withTurn(state, (turn) => ({ ...turn, progressed: true, retry: undefined, error: undefined }));
}
