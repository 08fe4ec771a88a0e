import type * as vscode from 'vscode';
import type { Disposable } from '../../common/emitter';

export type PlaceName = 'tab' | 'sideBar';

/** Where a panel shows. An editor tab is one as it is, and `side-bar.ts` makes the other kind. */
export interface Place {
  /** A tab has none. */
  readonly isSideBar?: true;
  title: string;
  readonly visible: boolean;
  /** It is the active editor, which the side bar never is. */
  readonly active: boolean;
  readonly viewColumn: vscode.ViewColumn | undefined;
  readonly onDidChangeViewState: (listener: () => void) => Disposable;
  readonly onDidDispose: (listener: () => void) => Disposable;
  /** Brings it into sight, and gives it the keyboard. */
  reveal(): void;
  dispose(): unknown;
}
