import { subjectOf } from '../../common/tools';
import type { ToolInput } from '../../protocol/session';

export interface ToolSummary {
  icon: string;
  label: string;
  subject: string;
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
  const fallback = Object.keys(input).length > 0 ? subjectOf(input) : '';
  return { icon, label, file, subject: heading ?? stringIn(first ?? {}, 'question') ?? fallback };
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
