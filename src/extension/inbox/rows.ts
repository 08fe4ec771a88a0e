// From sessions to the rows of the inbox. Nothing here needs VS Code.
import { oneLine, revealInvisible, withoutFolder } from '../../common/text';
import { subjectOf } from '../../common/tools';
import type { Prompt, SessionView } from '../../protocol/session';

/** The pixels that a sidebar of the usual width has for a label, beside the row's buttons. */
const ROW_WIDTH = 165;
/** Rounded up from DejaVu Sans, a wide font, at 13 px. Any other character counts as too wide. */
const WIDTHS: [RegExp, number][] = [
  [/[ '.,:;/\\|ijlI]/, 4.5],
  [/[frt()[\]!-]/, 5.5],
  [/[mwMW@%]/, 13],
  [/[A-Z#&+<=>^~]/, 11],
  [/[ -~]/, 8.3],
];
const LABEL_LENGTH = 200;

/** For each tool that can be judged from one field: the other fields, which change nothing about the risk. */
const HARMLESS_FIELDS = new Map([
  ['Bash', ['command', 'description', 'timeout']],
  ['Read', ['file_path', 'offset', 'limit']],
  ['WebFetch', ['url', 'prompt']],
  ['WebSearch', ['query']],
]);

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
export function fitsRow(prompt: Prompt, cwd: string): boolean {
  const harmless = HARMLESS_FIELDS.get(prompt.tool);
  const subject = subjectOf(prompt.input);
  return (
    harmless !== undefined &&
    Object.keys(prompt.input).every((field) => harmless.includes(field)) &&
    revealInvisible(oneLine(subject, LABEL_LENGTH)) === subject &&
    widthOf(summaryOf(prompt, cwd)) <= ROW_WIDTH
  );
}

/** At most this many pixels in the editor's fonts. An extension cannot measure a row. */
function widthOf(text: string): number {
  const widths = Array.from(text, (character) => WIDTHS.find(([kind]) => kind.test(character))?.[1] ?? Infinity);
  return widths.reduce((sum, width) => sum + width, 0);
}

export function summaryOf({ tool, input }: Prompt, cwd: string): string {
  if (tool === 'ExitPlanMode') return 'A plan to approve';
  const question =
    tool === 'AskUserQuestion' && (input.questions as { question?: unknown }[] | undefined)?.[0]?.question;
  if (typeof question === 'string') return oneLine(question, LABEL_LENGTH);
  const subject = subjectOf(input);
  const shown = revealInvisible(oneLine(tool === 'Bash' ? subject : withoutFolder(subject, cwd), LABEL_LENGTH));
  return tool === 'Bash' ? `$ ${shown}` : `${tool} ${shown}`;
}

export function waitedFor(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return 'now';
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}
