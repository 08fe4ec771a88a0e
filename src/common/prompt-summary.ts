import type { Prompt } from '../protocol/session';
import { elicitationOf } from './elicitation';
import { oneLine, revealInvisible, withoutFolder } from './text';
import { subjectOf } from './tools';

export const SUMMARY_LENGTH = 200;

/** What a prompt asks, in one line. */
export function summaryOf({ tool, input }: Prompt, cwd: string): string {
  const asked = elicitationOf({ tool, input });
  if (asked) return revealInvisible(oneLine(`${asked.server} asks: ${asked.message}`, SUMMARY_LENGTH));
  if (tool === 'ExitPlanMode') return 'A plan to approve';
  const question =
    tool === 'AskUserQuestion' && (input.questions as { question?: unknown }[] | undefined)?.[0]?.question;
  if (typeof question === 'string') return oneLine(question, SUMMARY_LENGTH);
  const subject = subjectOf(input);
  const shown = revealInvisible(oneLine(tool === 'Bash' ? subject : withoutFolder(subject, cwd), SUMMARY_LENGTH));
  return tool === 'Bash' ? `$ ${shown}` : `${tool} ${shown}`;
}
