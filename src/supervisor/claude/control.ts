// The control requests that Belay sends to `claude`. The SDK types their parameters, and this file their responses.
import type { SDKControlReadFileResponse, SDKControlRequest } from '@anthropic-ai/claude-agent-sdk';
import type { Catalog, Rewind } from '../../protocol/direct';
import { DEFAULT_EFFORT } from '../../protocol/effort';
import type { Input } from '../../protocol/keeper';
import { randomHex } from '../../system/files';
import type { CommandResponses, UndeclaredCommandRequest } from './command-requests';

/** Only the fields that Belay reads. */
export interface ControlResponses extends CommandResponses {
  initialize: Partial<Catalog> & {
    account?: { tokenSource?: string; apiKeySource?: string; apiProvider?: string };
    current_permission_mode?: string;
    session_state?: string;
    work_in_flight?: { busy: boolean; background_tasks: number; session_crons: number };
  };
  interrupt: { cancelled?: string[] };
  cancel_async_message: { cancelled?: boolean };
  set_model: { model?: string };
  set_permission_mode: { mode?: string };
  file_suggestions: { suggestions?: { path: string }[] };
  get_context_usage: { totalTokens: number; maxTokens: number; model?: string };
  get_usage: { session: { total_cost_usd: number } };
  stop_task: unknown;
  rewind_files: Rewind;
  read_file: SDKControlReadFileResponse;
  get_task_output: { output?: string; truncated?: boolean };
  background_tasks: { backgrounded?: boolean };
  apply_flag_settings: unknown;
  rewind_conversation: { rewound?: boolean; error?: string };
  generate_session_title: { title?: string | null };
}

/** The SDK does not declare these, so a version of `claude` may refuse them. */
type UndeclaredRequest =
  | {
      subtype: 'rewind_conversation';
      target_message_uuid: string;
      /** Without it, only the newest message can be the target. */
      last_seen_user_message_uuid?: string;
      interrupt_if_running?: boolean;
    }
  | UndeclaredCommandRequest
  | { subtype: 'generate_session_title'; description: string; persist?: boolean };

export type ControlName = keyof ControlResponses;
export type ControlRequest<Name extends ControlName = ControlName> = (
  SDKControlRequest['request'] | UndeclaredRequest
) & {
  subtype: Name;
};

export function requestInput(id: string, request: ControlRequest): Input {
  return { id, line: JSON.stringify({ type: 'control_request', request_id: id, request }) };
}

/** A response repeats only its request's id, so the id says what was asked, also to a later supervisor. */
export function newRequestId(request: ControlRequest): string {
  const suffix = randomHex(8);
  if (request.subtype === 'set_model') return `set_model-${suffix}:${request.model ?? ''}`;
  const effort = request.subtype === 'apply_flag_settings' ? request.settings.effortLevel : undefined;
  if (effort === undefined) return `${request.subtype}-${suffix}`;
  return `set_effort-${suffix}:${typeof effort === 'string' ? effort : DEFAULT_EFFORT}`;
}

/** What the request with this id asked for, as the user named it. */
export function requested(what: 'model' | 'effort', requestId: string): string | undefined {
  return new RegExp(`^set_${what}-\\w+:(.+)`).exec(requestId)?.[1];
}
