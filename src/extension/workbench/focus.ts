// When a picker closes, VS Code cannot give the focus back to a page in a view. It focuses the active editor instead,
// where the user's next words would replace their code.
import * as vscode from 'vscode';

let focusedView: string | undefined;

/** Takes the id of the view whose page has the keyboard, if one has. */
export function noteFocusedView(id: string | undefined): void {
  focusedView = id;
}

/** Shows a picker or an input box. The page has the focus back before the caller goes on, or opens anything. */
export async function keepingFocus<Choice>(show: () => Thenable<Choice>): Promise<Choice> {
  let view = focusedView;
  if (!view) return show();
  // The picker will hand the focus back to the status bar, where keys do no harm until the page has it again.
  await vscode.commands.executeCommand('workbench.action.focusStatusBar');
  // A user who closes the picker by clicking into a file wants to be there.
  const clicks = vscode.window.onDidChangeTextEditorSelection(({ kind }) => {
    if (kind === vscode.TextEditorSelectionChangeKind.Mouse) view = undefined;
  });
  try {
    return await show();
  } finally {
    clicks.dispose();
    if (view) await vscode.commands.executeCommand(`${view}.focus`);
  }
}
