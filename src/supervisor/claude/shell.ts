// The user's own commands. `claude` runs one and prints its result, but neither records that nor shows it to the model.
import { unescapeXml } from '../../common/user-words';
import type { Input } from '../../protocol/keeper';
import type { ShellResult } from '../../protocol/shell';

/** What `claude` keeps of the output of its own Bash tool. */
const MAX_OUTPUT_LENGTH = 30_000;
const OPENING = '<system-reminder>\nThe user ran this command themselves (id ';
const ATTACHED = /^([\w-]+)\)\.\n<bash-input>([^<]*)<\/bash-input>(.*)\n<\/system-reminder>$/s;

/** Not in the SDK's types. */
export interface ShellLine {
  type: 'bash_command';
  uuid: string;
  command: string;
}

export function shellInput(id: string, command: string): Input {
  return { id, line: JSON.stringify({ type: 'bash_command', uuid: id, command } satisfies ShellLine), precious: true };
}

/** Undefined for a text that is not the end of a command. */
export function shellOutcomeIn(text: string): Pick<ShellResult, 'output' | 'exitCode'> | undefined {
  if (!/^<bash-std(out|err)>/.test(text)) return undefined;
  const { output, exitCode } = outcomeOf(text);
  if (output.length <= MAX_OUTPUT_LENGTH) return { output, exitCode };
  const [start, end] = [output.slice(0, MAX_OUTPUT_LENGTH / 2), output.slice(-MAX_OUTPUT_LENGTH / 2)];
  const gap = `\n[${output.length - MAX_OUTPUT_LENGTH} characters are left out here]\n`;
  // A cut can fall inside a character, and the API refuses half of one.
  return { output: Buffer.from(start + gap + end).toString(), exitCode };
}

/** The blocks that tell Claude the results with this message. A slash command need not reach the model, so it takes none. */
export function shellAttachments(message: string, results: readonly ShellResult[] = []): string[] {
  return message.trimStart().startsWith('/') ? [] : results.map(attachmentOf);
}

/** It has the id, so that history shows the command once. */
function attachmentOf({ id, command, output, exitCode }: ShellResult): string {
  const element = (tag: string, text: string): string =>
    `<${tag}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${tag}>`;
  const code = exitCode === undefined ? '' : element('bash-exit-code', String(exitCode));
  return `${OPENING}${id}).\n${element('bash-input', command)}${element('bash-stdout', output)}${code}\n</system-reminder>`;
}

export function shellResultIn(block: string): ShellResult | undefined {
  const [, id, command = '', rest = ''] =
    (block.startsWith(OPENING) && ATTACHED.exec(block.slice(OPENING.length))) || [];
  return id === undefined ? undefined : { id, command: unescapeXml(command), ...outcomeOf(rest) };
}

function outcomeOf(text: string): Pick<ShellResult, 'output' | 'exitCode'> {
  const [stdout, stderr, code] = ['stdout', 'stderr', 'exit-code'].map((part) =>
    unescapeXml(new RegExp(`<bash-${part}>([^<]*)`).exec(text)?.[1] ?? ''),
  );
  return { output: [stdout, stderr].filter(Boolean).join('\n'), exitCode: code ? Number(code) : undefined };
}
