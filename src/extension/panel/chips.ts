// Keeps the chip in each panel's message box in step with the editor.
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import type { Disposable } from '../../common/emitter';
import type { Chip } from '../../protocol/panel';
import type { CurrentFile } from '../editor/current-file';
import { readSetting } from '../settings/settings';
import { contextOf, selectionKey } from './editor-context';
import type { Panel } from './panel';
import type { Panels } from './panels';

/** Dragging out a selection changes it many times a second, and each look at a file runs git. */
const SETTLE_MS = 100;

export function registerChips(mirror: SessionMirror, panels: Panels, currentFile: CurrentFile): Disposable[] {
  /** What each panel's chip was last worked out from. */
  let sources = new WeakMap<Panel, { text: string }>();

  const update = async (panel: Panel): Promise<void> => {
    const session = mirror.sessions.get(panel.id);
    const editor = readSetting('editor.shareSelection') ? currentFile.editor : undefined;
    const key = editor && selectionKey(editor);
    const version = editor?.selection.isEmpty === false && editor.document.version;
    const source = { text: JSON.stringify([key, version, session?.cwd]) };
    if (sources.get(panel)?.text === source.text) return;
    sources.set(panel, source);
    const context = editor && session && (await contextOf(editor, session));
    const chip: Chip | undefined = key && context ? { key, context } : undefined;
    if (sources.get(panel) === source) panel.showChip(chip);
  };

  let timer: NodeJS.Timeout | undefined;
  const updateSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      for (const panel of panels.all) if (panel.view.visible) update(panel).catch(console.error);
    }, SETTLE_MS);
  };
  /** The rules on private files have no event of their own, so they are read again whenever the user turns to a panel. */
  const recheck = (): void => {
    sources = new WeakMap();
    updateSoon();
  };

  return [
    currentFile.onDidChange(updateSoon),
    mirror.onChange(updateSoon),
    panels.onDidChangeVisibility(recheck),
    panels.onDidChangeFocus(recheck),
    vscode.workspace.onDidChangeConfiguration(recheck),
    vscode.workspace.onDidGrantWorkspaceTrust(recheck),
    { dispose: () => clearTimeout(timer) },
  ];
}
