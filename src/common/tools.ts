import type { ToolInput } from '../protocol/session';
import { oneLine, plainOutput } from './text';

/** The input field that says most about a call, in order of preference. */
const SUBJECT_FIELDS = [
  'command',
  'file_path',
  'notebook_path',
  'url',
  'pattern',
  'query',
  'description',
  'skill',
  'symbol',
  'file',
];

const SUMMARY_LENGTH = 300;

export const EDITING_TOOLS = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'];

/** What a tool call acts on: its command, file or address, else its whole input. */
export function subjectOf(input: ToolInput): string {
  const subject = SUBJECT_FIELDS.map((field) => input[field]).find((value) => typeof value === 'string');
  return subject ?? JSON.stringify(input);
}

/** What Claude says that a shell command is for. It is the model's own claim, so it never replaces the command. */
export function descriptionOf({ command, description }: ToolInput): string | undefined {
  const adds = typeof command === 'string' && typeof description === 'string' && description !== command;
  return (adds && description.trim()) || undefined;
}

/** The tool and what it acts on, in one line. */
export function summarizeCall(tool: string, input: ToolInput): string {
  return `${tool}: ${oneLine(subjectOf(input), SUMMARY_LENGTH)}`;
}

/** Strips terminal escapes from a tool's result, unless it is the content of a file. */
export function readableResult(tool: string, text: string): string {
  return tool === 'Read' ? text : plainOutput(text);
}

/** The file that a call changes, if it is an edit. */
export function editedFileOf(tool: string, input: ToolInput): string | undefined {
  const path = input.file_path ?? input.notebook_path;
  return EDITING_TOOLS.includes(tool) && typeof path === 'string' ? path : undefined;
}
