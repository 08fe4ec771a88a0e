// Choosing a turn, or a file, among a session's changes.
import * as vscode from 'vscode';
import { describeTotals, showPath, totalsOf } from '../../common/change-words';
import { oneLine } from '../../common/text';
import type { Changes, FileChange } from '../../protocol/changes';
import { ageOf } from '../panel/age';
import { keepingFocus } from '../workbench/focus';
import { withoutIcons } from '../workbench/messages';

const WORDS_LENGTH = 120;
const TURN_NOTES: Partial<Record<string, string>> = { open: ' (under way)', revert: ' (your revert or rewind)' };

/** A choice with no `turn` is the whole session. */
export async function pickTurn({ files, turns }: Changes): Promise<{ turn?: number } | undefined> {
  const items: (vscode.QuickPickItem & { turn?: number })[] = turns.toReversed().map((turn) => ({
    label: `Turn ${turn.number}${TURN_NOTES[turn.is] ?? ''}`,
    description: `${describeTotals(turn)} · ${ageOf(turn.at, Date.now())}`,
    detail: withoutIcons(oneLine(turn.words, WORDS_LENGTH)),
    turn: turn.number,
  }));
  items.unshift({ label: 'All turns', description: describeTotals(totalsOf(files)) });
  return keepingFocus(() =>
    vscode.window.showQuickPick(items, { placeHolder: 'Review which turn?', matchOnDetail: true }),
  );
}

/** The file that has the cursor comes first. */
export async function pickFile(files: FileChange[], current: string | undefined): Promise<FileChange | undefined> {
  const items = files
    .toSorted((a, b) => Number(b.path === current) - Number(a.path === current))
    .map((file) => ({
      label: withoutIcons(showPath(file.path)),
      description: file.status + (file.added + file.removed > 0 ? ` +${file.added} −${file.removed}` : ''),
      file,
    }));
  return (await keepingFocus(() => vscode.window.showQuickPick(items, { placeHolder: 'Revert which file?' })))?.file;
}
