import { plainOutput } from '../../common/text';
import { descriptionOf, editedFileOf, readableResult, subjectOf } from '../../common/tools';
import type { ToolResult } from '../../protocol/conversation';
import { EDITOR_TOOLS } from '../../protocol/editor-tools';
import type { ToolInput } from '../../protocol/session';
import type { ToolItem } from './todos';

export interface ToolSummary {
  icon: string;
  label: string;
  subject: string;
  /** The subject is words, and not code or a path. */
  isProse: boolean;
  file?: string;
  /** What Claude says that a command is for. */
  description?: string;
}

/** `shows` is the one field of the input that the unfolded card shows, or null for none. By default it shows all. */
const TOOLS = new Map<string, { icon: string; label?: string; shows?: string | null }>([
  ['Bash', { icon: 'terminal', shows: 'command' }],
  ['PowerShell', { icon: 'terminal', shows: 'command' }],
  ['Read', { icon: 'file', shows: null }],
  ['Edit', { icon: 'edit' }],
  ['NotebookEdit', { icon: 'notebook', label: 'Edit notebook' }],
  ['Write', { icon: 'new-file' }],
  ['Glob', { icon: 'search', label: 'Find files' }],
  ['Grep', { icon: 'search', label: 'Search' }],
  ['WebFetch', { icon: 'globe', label: 'Fetch' }],
  ['WebSearch', { icon: 'globe', label: 'Search the web' }],
  ['Agent', { icon: 'hubot', shows: 'prompt' }],
  ['Task', { icon: 'hubot', label: 'Agent', shows: 'prompt' }],
  ['Skill', { icon: 'book' }],
  ['AskUserQuestion', { icon: 'question', label: 'Question', shows: null }],
  ['EnterPlanMode', { icon: 'map', label: 'Start planning' }],
  ['ExitPlanMode', { icon: 'map', label: 'Plan' }],
  [`${EDITOR_TOOLS}__diagnostics`, { icon: 'warning', label: 'Read problems' }],
  [`${EDITOR_TOOLS}__open_files`, { icon: 'files', label: 'List open files' }],
  [`${EDITOR_TOOLS}__definition`, { icon: 'symbol-method', label: 'Find definition' }],
  [`${EDITOR_TOOLS}__references`, { icon: 'references', label: 'Find references' }],
]);

/** A call in one line. */
export function summaryOf(name: string, input: ToolInput): ToolSummary {
  const { icon = 'tools', label = name.replace(/^mcp__(.+?)__/, '$1: ') } = TOOLS.get(name) ?? {};
  const file = stringIn(input, 'file_path') ?? stringIn(input, 'notebook_path');
  const heading = stringIn(input, 'plan')?.trimStart().split('\n', 1)[0]?.replace(/^#+ /, '');
  const [first] = Array.isArray(input.questions) ? (input.questions as (ToolInput | null)[]) : [];
  const words = heading ?? stringIn(first ?? {}, 'question');
  const subject = words ?? (Object.keys(input).length > 0 ? subjectOf(input) : '');
  const description = descriptionOf(input);
  const isProse = words !== undefined || (subject === input.description && subject !== input.command);
  return { icon, label, file, subject, description, isProse };
}

/** A result without the wrapping that `claude` adds for the model's sake. One in another shape is left whole. */
export function shownResultOf(name: string, result: ToolResult | undefined): string {
  if (!result) return '';
  if (result.isError) return plainOutput(result.text.replace(/<\/?tool_use_error>/g, ''));
  if (name !== 'Agent' && name !== 'Task') return readableResult(name, result.text);
  return /The report follows:\n(.*)\nagentId: /s.exec(result.text)?.[1]?.replace(/^ {2}/gm, '') ?? result.text;
}

/** The line under a folded card: what went wrong, or what the user answered or did. */
export function previewOf(item: ToolItem): string {
  const { name, result } = item;
  if (result?.isError) return shownResultOf(name, result);
  if (wasChangedByUser(item)) return 'You changed this proposal before allowing it.';
  return name === 'AskUserQuestion' && result ? answersIn(result.text, item.input).join(' · ') : '';
}

/** `claude` lists `"question"="answer"` and escapes nothing, so only the questions tell where an answer ends. */
function answersIn(result: string, { questions }: ToolInput): string[] {
  const openings = (Array.isArray(questions) ? (questions as (ToolInput | null)[]) : [])
    .map((asked) => `"${stringIn(asked ?? {}, 'question') ?? ''}"="`)
    .map((opening) => ({ at: result.indexOf(opening), length: opening.length }))
    .filter(({ at }) => at !== -1)
    .sort((a, b) => a.at - b.at);
  return openings.map(({ at, length }, index) => {
    const rest = result.slice(at + length, openings[index + 1]?.at);
    const notes = rest.search(/" (selected preview|notes):/);
    return rest.slice(0, notes === -1 ? rest.lastIndexOf('"') : notes);
  });
}

/** The call's input is then what Claude proposed, and not what was written. */
export function wasChangedByUser({ name, input, result }: ToolItem): boolean {
  return (
    editedFileOf(name, input) !== undefined && result?.isError === false && result.text.includes('The user modified')
  );
}

export function stringIn(input: ToolInput, field: string): string | undefined {
  const value = input[field];
  return typeof value === 'string' ? value : undefined;
}

/** What the unfolded card shows of a call's input. */
export type ShownInput = { is: 'diff'; before: string; after: string } | { is: 'markdown' | 'text'; text: string };

export function shownInputOf(name: string, input: ToolInput): ShownInput {
  const field = (key: string): string => stringIn(input, key) ?? '';
  if (name === 'Edit') return { is: 'diff', before: field('old_string'), after: field('new_string') };
  if (name === 'Write') return { is: 'diff', before: '', after: field('content') };
  if (name === 'ExitPlanMode') return { is: 'markdown', text: field('plan') };
  const shows = TOOLS.get(name)?.shows;
  if (shows === null || Object.keys(input).length === 0) return { is: 'text', text: '' };
  return { is: 'text', text: shows ? field(shows) : JSON.stringify(input, null, 2) };
}
