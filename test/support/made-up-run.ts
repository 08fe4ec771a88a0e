// A run as `claude` would print and record it, made up from a plan, for tests that need thousands of them.
import type { Frame } from '../../src/protocol/frames';
import { requestInput } from '../../src/supervisor/claude/control';
import { messageInput } from '../../src/supervisor/claude/stream';
import { step } from '../../src/supervisor/kinds/direct/narrate';
import { initialState } from '../../src/supervisor/kinds/direct/state';

export const RUN_ID = '0123456789abcdef';
export const CONVERSATION_ID = '00000000-0000-4000-8000-000000000000';

/** Each step adds frames, and the records that the transcript gets with them. Ids are the caller's or counted. */
export class MadeUpRun {
  frames: Frame[] = [];
  records = [];
  private replies = 0;

  constructor() {
    this.frame('start', '');
    this.print({ type: 'control_response', response: { subtype: 'success', request_id: 'initialize' } });
  }

  get state() {
    return this.frames.reduce((state, frame) => step(state, frame).state, initialState(RUN_ID));
  }

  send(id, content = `text of ${id}`) {
    return this.frame('in', messageInput(id, content).line, id);
  }

  /** Takes messages up; several are merged into one record. */
  begin(...ids) {
    const texts = ids.map((id) => this.state.messages.find((message) => message.id === id).content);
    for (const id of ids) this.lifecycle(id, 'started');
    const merged = ids.length > 1 && { mergedSendUuids: ids.slice(0, -1) };
    return this.record({ type: 'user', uuid: ids.at(-1), message: { content: texts.join('\n') }, ...merged });
  }

  /** Takes a message up in the middle of a turn. */
  absorb(id) {
    this.lifecycle(id, 'started').lifecycle(id, 'completed');
    const attachment = { type: 'queued_command', prompt: `text of ${id}`, source_uuid: id };
    return this.record({ type: 'attachment', uuid: `record of ${id}`, attachment });
  }

  say(...deltas) {
    const id = `reply${this.replies++}`;
    const event = (fields) => this.print({ type: 'stream_event', event: fields });
    event({ type: 'message_start', message: { id } });
    event({ type: 'content_block_start', index: 0, content_block: { type: 'text' } });
    for (const text of deltas) event({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } });
    const message = { id, content: [{ type: 'text', text: deltas.join('') }], stop_reason: 'end_turn' };
    return this.both({ type: 'assistant', uuid: id, message });
  }

  call(id) {
    const content = [{ type: 'tool_use', id, name: 'Bash', input: { command: `run ${id}` } }];
    return this.both({ type: 'assistant', uuid: `${id}:call`, message: { id, content, stop_reason: 'tool_use' } });
  }

  ask(id) {
    const request = { subtype: 'can_use_tool', tool_name: 'Bash', input: {}, tool_use_id: id };
    return this.print({ type: 'control_request', request_id: `${id}:prompt`, request });
  }

  answer(id, behavior) {
    const response = { subtype: 'success', request_id: `${id}:prompt`, response: { behavior } };
    return this.frame('in', JSON.stringify({ type: 'control_response', response }));
  }

  result(id, output = '', more = {}) {
    const content = [{ type: 'tool_result', tool_use_id: id, content: output }];
    return this.both({ type: 'user', uuid: `${id}:result`, message: { content }, ...more });
  }

  interrupt() {
    return this.frame('in', requestInput('interrupt', { subtype: 'interrupt' }).line);
  }

  finish() {
    return this.print({ type: 'result', subtype: 'success', total_cost_usd: this.replies });
  }

  lifecycle(id, state) {
    return this.print({ type: 'command_lifecycle', command_uuid: id, state });
  }

  /** Steps that the transcript never got. */
  unrecorded(steps) {
    const { length } = this.records;
    steps(this);
    this.records.length = length;
    return this;
  }

  /** Steps that the journal never got. */
  unseen(steps) {
    const { length } = this.frames;
    steps(this);
    this.frames.length = length;
    return this;
  }

  frame(kind, data, id = '') {
    const seq = this.frames.length + 1;
    this.frames.push({ seq, at: seq, kind, id, data });
    return this;
  }

  record(record) {
    this.records.push({ ...record, timestamp: new Date(this.frames.length).toISOString() });
    return this;
  }

  private print(message) {
    return this.frame('out', JSON.stringify(message));
  }

  private both(message) {
    return this.print(message).record(message);
  }
}
