// From sessions to the rows of the inbox, with no VS Code in sight.
import { oneLine, revealInvisible } from '../../common/text';
import { subjectOf } from '../../common/tools';
import type { Prompt, SessionView } from '../../protocol/session';

/** What a sidebar of the usual width shows beside the row's buttons. */
const ROW_LENGTH = 32;
const LABEL_LENGTH = 200;

/** For each tool that can be judged from one field: the other fields, which change nothing about the risk. */
const HARMLESS_FIELDS: Partial<Record<string, string[]>> = {
  Bash: ['command', 'description', 'timeout'],
  Read: ['file_path', 'offset', 'limit'],
  WebFetch: ['url', 'prompt'],
  WebSearch: ['query'],
};

export interface InboxRow {
  session: SessionView;
  prompt: Prompt;
}

/** Every open prompt, oldest first. */
export function inboxOf(sessions: Iterable<SessionView>): InboxRow[] {
  const rows = [...sessions].flatMap((session) => session.prompts.map((prompt) => ({ session, prompt })));
  return rows.sort((a, b) => a.prompt.askedAt - b.prompt.askedAt);
}

/** Whether the row shows all that the user would be allowing. */
export function fitsRow({ tool, input }: Prompt): boolean {
  const subject = subjectOf(input);
  const plain = subject.length <= ROW_LENGTH && revealInvisible(oneLine(subject, ROW_LENGTH)) === subject;
  return (
    plain &&
    Object.keys(input).every((field) => HARMLESS_FIELDS[tool]?.includes(field) === true) &&
    tool in HARMLESS_FIELDS
  );
}

export function summaryOf({ tool, input }: Prompt, cwd: string): string {
  if (tool === 'ExitPlanMode') return 'A plan to approve';
  const question =
    tool === 'AskUserQuestion' && (input.questions as { question?: unknown }[] | undefined)?.[0]?.question;
  if (typeof question === 'string') return oneLine(question, LABEL_LENGTH);
  const subject = subjectOf(input);
  const inProject = tool !== 'Bash' && subject.startsWith(cwd) && /^[\\/]/.test(subject.slice(cwd.length));
  const shown = revealInvisible(oneLine(inProject ? subject.slice(cwd.length + 1) : subject, LABEL_LENGTH));
  return tool === 'Bash' ? `$ ${shown}` : `${tool} ${shown}`;
}

export function waitedFor(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'now';
  return minutes < 60
    ? `${minutes} min`
    : minutes < 48 * 60
      ? `${Math.floor(minutes / 60)} h`
      : `${Math.floor(minutes / 1440)} days`;
}
