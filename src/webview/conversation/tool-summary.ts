import { plainOutput } from '../../common/text';
import { editedFileOf, readableResult, subjectOf } from '../../common/tools';
import type { ToolResult } from '../../protocol/conversation';
import type { ToolInput } from '../../protocol/session';

export interface ToolSummary {
  icon: string;
  label: string;
  subject: string;
  /** The subject is words, and not code or a path. */
  isProse: boolean;
  file?: string;
}

const LOOKS = new Map<string, [icon: string, label?: string]>([
  ['Bash', ['terminal']],
  ['PowerShell', ['terminal']],
  ['Read', ['file']],
  ['Edit', ['edit']],
  ['NotebookEdit', ['notebook', 'Edit notebook']],
  ['Write', ['new-file']],
  ['Glob', ['search', 'Find files']],
  ['Grep', ['search', 'Search']],
  ['WebFetch', ['globe', 'Fetch']],
  ['WebSearch', ['globe', 'Search the web']],
  ['Agent', ['hubot']],
  ['Task', ['hubot', 'Agent']],
  ['Skill', ['book']],
  ['AskUserQuestion', ['question', 'Question']],
  ['EnterPlanMode', ['map', 'Start planning']],
  ['ExitPlanMode', ['map', 'Plan']],
]);

/** A call in one line. */
export function summaryOf(name: string, input: ToolInput): ToolSummary {
  const [icon = 'tools', label = name.replace(/^mcp__(.+?)__/, '$1: ')] = LOOKS.get(name) ?? [];
  const file = stringIn(input, 'file_path') ?? stringIn(input, 'notebook_path');
  const heading = stringIn(input, 'plan')?.trimStart().split('\n', 1)[0]?.replace(/^#+ /, '');
  const [first] = Array.isArray(input.questions) ? (input.questions as (ToolInput | null)[]) : [];
  const words = heading ?? stringIn(first ?? {}, 'question');
  const subject = words ?? (Object.keys(input).length > 0 ? subjectOf(input) : '');
  return { icon, label, file, subject, isProse: words !== undefined || subject === input.description };
}

/** A result without the wrapping that `claude` adds for the model's sake. One in another shape is left whole. */
export function shownResultOf(name: string, result: ToolResult | undefined): string {
  if (!result) return '';
  if (result.isError) return plainOutput(result.text.replace(/<\/?tool_use_error>/g, ''));
  if (name !== 'Agent' && name !== 'Task') return readableResult(name, result.text);
  return /The report follows:\n(.*)\nagentId: /s.exec(result.text)?.[1]?.replace(/^ {2}/gm, '') ?? result.text;
}

/** The line under a folded card: what went wrong, or what the user answered or did. */
export function previewOf(name: string, input: ToolInput, result: ToolResult | undefined): string {
  if (result?.isError) return shownResultOf(name, result);
  if (wasChangedByUser(name, input, result)) return 'You changed this proposal before allowing it.';
  const answers = name === 'AskUserQuestion' ? result?.text.matchAll(/"="(.*?)"(?=[,. ]|$)/gs) : undefined;
  return Array.from(answers ?? [], ([, answer]) => answer).join(' · ');
}

/** The call's input is then what Claude proposed, and not what was written. */
export function wasChangedByUser(name: string, input: ToolInput, result: ToolResult | undefined): boolean {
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
  switch (name) {
    case 'Edit':
      return { is: 'diff', before: field('old_string'), after: field('new_string') };
    case 'Write':
      return { is: 'diff', before: '', after: field('content') };
    case 'ExitPlanMode':
      return { is: 'markdown', text: field('plan') };
    case 'Agent':
    case 'Task':
      return { is: 'text', text: field('prompt') };
    case 'Bash':
    case 'PowerShell':
      return { is: 'text', text: field('command') };
    case 'Read':
    case 'AskUserQuestion':
      return { is: 'text', text: '' };
    default:
      return { is: 'text', text: Object.keys(input).length > 0 ? JSON.stringify(input, null, 2) : '' };
  }
}
