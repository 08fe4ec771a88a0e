import * as vscode from 'vscode';
import { Emitter, type Disposable } from '../../common/emitter';
import { tabs, uriInTab } from './documents';

/** Editors that are part of the workbench, and no file that the user turns to. */
const PASSED_OVER = ['output', 'comment'];

/** The editor that the user was in last. `activeTextEditor` forgets it as soon as a panel's tab is clicked. */
export class CurrentFile {
  readonly subscriptions: Disposable[];
  private last: vscode.TextEditor | undefined;

  private readonly changed = new Emitter();
  /** The editor, its selection or its text may have changed. */
  readonly onDidChange = this.changed.on;

  constructor() {
    const { window, workspace } = vscode;
    const update = (): void => {
      const candidates = [window.activeTextEditor, this.last, ...window.visibleTextEditors];
      this.last = candidates.find((editor) => editor && isOpenFile(editor));
      this.changed.fire();
    };
    this.subscriptions = [
      window.onDidChangeActiveTextEditor(update),
      window.onDidChangeVisibleTextEditors(update),
      window.tabGroups.onDidChangeTabs(update),
      window.onDidChangeTextEditorSelection(({ textEditor }) => textEditor === this.last && this.changed.fire()),
      workspace.onDidChangeTextDocument(({ document }) => document === this.last?.document && this.changed.fire()),
    ];
    update();
  }

  /** It may be covered by another tab, and then has the selection that it had last. */
  get editor(): vscode.TextEditor | undefined {
    return this.last;
  }
}

/** A document stays open for a while after its tab has closed. */
function isOpenFile(editor: vscode.TextEditor): boolean {
  const { uri, isClosed } = editor.document;
  if (isClosed || PASSED_OVER.includes(uri.scheme)) return false;
  // A notebook's cell has the path of its notebook, under another scheme.
  return vscode.window.visibleTextEditors.includes(editor) || tabs().some((tab) => uriInTab(tab)?.path === uri.path);
}
