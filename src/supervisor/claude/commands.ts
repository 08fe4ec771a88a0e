// Answers of `claude` that change what Belay also keeps: a session's model, effort and name.
import { requested } from './control';
import type { StreamMessage } from './stream';

/** The model as the user named it, such as `opus`, if the message accepts a `/model` or a `set_model`. */
export function modelChosenIn(message: StreamMessage): string | undefined {
  if (message.type === 'control_response')
    return message.response.subtype === 'success' ? requested('model', message.response.request_id) : undefined;
  const answer = answerTo('model', message);
  return answer?.text.startsWith('Set model to') ? answer.args.trim() || undefined : undefined;
}

export function effortChosenIn(message: StreamMessage): string | undefined {
  if (message.type === 'control_response')
    return message.response.subtype === 'success' ? requested('effort', message.response.request_id) : undefined;
  return /^(?:Set effort level|Effort level set) to ([a-z]+)/.exec(answerTo('effort', message)?.text ?? '')?.[1];
}

export function nameChosenIn(message: StreamMessage): string | undefined {
  return /^Session renamed to: (.*\S)/.exec(answerTo('rename', message)?.text ?? '')?.[1];
}

function answerTo(command: string, message: StreamMessage): { args: string; text: string } | undefined {
  // Not in the SDK's types.
  const run = (message as { local_command_run?: { command?: string; args?: string } }).local_command_run;
  if (message.type !== 'assistant' || run?.command !== command) return undefined;
  const [block] = message.message.content;
  return { args: run.args ?? '', text: block?.type === 'text' ? block.text : '' };
}
