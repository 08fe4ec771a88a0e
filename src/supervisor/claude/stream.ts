// The stream-json protocol of `claude`: the lines that it prints and the lines that it takes.
import type { SDKControlRequest, SDKControlResponse, SDKMessage, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import { ELICITATION } from '../../common/elicitation';
import type { Image } from '../../protocol/conversation';
import type { Input } from '../../protocol/keeper';
import type { Prompt } from '../../protocol/session';
import type { Answer } from '../../protocol/sessions';
import { elicitationResult } from './elicitation';
import { parseLine } from './nesting';
import type { ShellLine } from './shell';

/** Not in the SDK's types. Any state after `started` is an end. */
interface CommandLifecycle {
  type: 'command_lifecycle';
  command_uuid: string;
  state: string;
}

/** Not exported by the SDK. */
interface ControlCancel {
  type: 'control_cancel_request';
  request_id: string;
}

/** Belay's stand-in for a message that is past a limit of nesting.ts. */
export interface SkippedMessage {
  type: 'skipped';
  excess: string;
  uuid?: string;
  parent_tool_use_id?: string | null;
  /** Set when it was a request, which `claude` waits to have answered. */
  request_id?: string;
}

/** Newer versions print more types than these, and they are passed over. */
export type StreamMessage =
  SDKMessage | SDKControlRequest | SDKControlResponse | ControlCancel | CommandLifecycle | ShellLine | SkippedMessage;
export type Content = SDKUserMessage['message']['content'];

/** Undefined for a line that is not a message. */
export function parseMessage(line: string): StreamMessage | undefined {
  const { value, excess } = parseLine(line);
  const message = value as Record<string, unknown> | null | undefined;
  if (typeof message?.type !== 'string') return excess ? { type: 'skipped', excess } : undefined;
  // These two are stored and sent back, so an odd one would outlast its message.
  if (typeof (message.session_id ?? '') !== 'string') return undefined;
  if (message.type === 'control_request' && typeof message.request_id !== 'string') return undefined;
  // A result repeats the input of each denied call, and its first levels are all that is needed to end the turn.
  return (excess && message.type !== 'result' ? { ...message, type: 'skipped', excess } : message) as StreamMessage;
}

/** `claude` looks for commands and mentions only in the last block, so that is the text, and never an attachment. */
export function contentOf(text: string, images: Image[] = [], attachments: string[] = []): Content {
  const blocks = [
    ...attachments.map((attachment) => ({ type: 'text' as const, text: attachment })),
    ...images.map(({ mediaType, data }) => ({
      type: 'image' as const,
      source: { type: 'base64' as const, media_type: mediaType, data },
    })),
  ];
  if (blocks.length === 0) return text;
  return text.trim() ? [...blocks, { type: 'text', text }] : blocks;
}

export function messageInput(id: string, content: Content): Input {
  const line = JSON.stringify({ type: 'user', uuid: id, message: { role: 'user', content }, parent_tool_use_id: null });
  return { id, line, precious: true };
}

/** An answer's id is its prompt's, so a keeper lets only the first one through. */
export function answerInput(prompt: Prompt, answer: Answer): Input {
  return responseInput(prompt.id, {
    subtype: 'success',
    response: prompt.tool === ELICITATION ? elicitationResult(prompt, answer) : decisionOf(prompt, answer),
  });
}

export function refusalInput(requestId: string, error: string): Input {
  return responseInput(requestId, { subtype: 'error', error });
}

export function decisionOf(prompt: Prompt, answer: Answer): Answer {
  return answer.behavior === 'allow'
    ? { ...answer, updatedInput: answer.updatedInput ?? prompt.input }
    : { behavior: 'deny', message: answer.message?.trim() || 'The user denied this.' };
}

function responseInput(id: string, response: object): Input {
  return { id, line: JSON.stringify({ type: 'control_response', response: { ...response, request_id: id } }) };
}
