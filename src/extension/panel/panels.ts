import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { Emitter, type Disposable } from '../../common/emitter';
import type { PageState } from '../../protocol/panel';
import { Panel, type Routes } from './panel';
import type { UnsentStore } from './unsent';

const VIEW_TYPE = 'belay.session';

/** This window's session panels, one for each session at most. They stay open at exit, for VS Code to restore. */
export class Panels {
  /** By session id, the one used last at the end. */
  private readonly panels = new Map<string, Panel>();
  readonly subscriptions: Disposable[];

  private readonly visibilityChanged = new Emitter();
  readonly onDidChangeVisibility = this.visibilityChanged.on;

  private readonly closed = new Emitter<string>();
  /** The user closed that session's tab, and left nothing unsent in it. */
  readonly onDidClose = this.closed.on;

  constructor(
    private readonly mirror: SessionMirror,
    private readonly routes: Routes,
    private readonly unsent: UnsentStore,
    private readonly extensionUri: vscode.Uri,
  ) {
    const showFacts = (): void => this.panels.forEach((panel) => panel.showFacts());
    this.subscriptions = [
      mirror.onChange(() => {
        showFacts();
        if (mirror.state.is === 'connected') unsent.prune((id) => mirror.sessions.has(id));
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(showFacts),
      vscode.workspace.onDidChangeConfiguration(showFacts),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (view, state: PageState | undefined) => Promise.resolve(this.restore(view, state)),
      }),
    ];
  }

  open(id: string): void {
    const existing = this.panels.get(id);
    if (existing) return existing.view.reveal();
    const where = this.columnForNewPanel();
    // A hidden page keeps its place and its selection. It stops following the conversation.
    this.adopt(id, vscode.window.createWebviewPanel(VIEW_TYPE, 'Claude', where, { retainContextWhenHidden: true }));
  }

  get(id: string): Panel | undefined {
    return this.panels.get(id);
  }

  isVisible(id: string): boolean {
    return this.panels.get(id)?.view.visible ?? false;
  }

  get activeSessionId(): string | undefined {
    return [...this.panels.values()].find((panel) => panel.view.active)?.id;
  }

  get lastUsed(): Panel | undefined {
    return [...this.panels.values()].at(-1);
  }

  /** With the other panels, else beside the file that is being edited. */
  private columnForNewPanel(): vscode.ViewColumn {
    const fallback = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    return this.lastUsed?.view.viewColumn ?? fallback;
  }

  private restore(view: vscode.WebviewPanel, state: PageState | undefined): void {
    if (state && !this.panels.has(state.sessionId)) return this.adopt(state.sessionId, view);
    // VS Code restores a background tab only when it is first shown, and by then its session may have a new one.
    view.dispose();
    if (!state) return;
    this.open(state.sessionId);
    if (state.unsent) this.panels.get(state.sessionId)?.post({ type: 'add', unsent: state.unsent });
  }

  private adopt(id: string, view: vscode.WebviewPanel): void {
    const panel = new Panel(id, view, this.mirror, this.routes, this.extensionUri);
    this.panels.set(id, panel);
    view.onDidChangeViewState(() => {
      if (view.active && this.panels.delete(id)) this.panels.set(id, panel);
      this.visibilityChanged.fire();
    });
    view.onDidDispose(() => {
      this.panels.delete(id);
      this.visibilityChanged.fire();
      if (this.mirror.sessions.has(id) && !this.unsent.get(id)) this.closed.fire(id);
    });
    this.mirror.start();
    this.visibilityChanged.fire();
  }
}
