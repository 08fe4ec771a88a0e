import * as vscode from 'vscode';
import type { PageState } from '../../protocol/panel';
import type { Context } from '../context';
import { registerPanelCommands } from './commands';
import { Documents } from './documents';
import { Panel } from './panel';
import { Proposals } from './proposals';
import { createRoutes, type Routes } from './routes';
import { UnsentStore } from './unsent';

const VIEW_TYPE = 'belay.session';

/** This window's session panels, one for each session at most. */
export class Panels implements vscode.Disposable {
  /** By session id, the one used last at the end. */
  private readonly panels = new Map<string, Panel>();
  private readonly routes: Routes;
  private readonly unsent: UnsentStore;
  private readonly owned: vscode.Disposable;

  private readonly visibilityChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeVisibility = this.visibilityChanged.event;

  private readonly closed = new vscode.EventEmitter<string>();
  /** The user closed that session's tab, and left nothing unsent in it. */
  readonly onDidClose = this.closed.event;

  constructor(private readonly context: Context) {
    const documents = new Documents();
    const proposals = new Proposals(context);
    this.unsent = new UnsentStore(context.extension.workspaceState);
    const services = { ...context, panels: this, documents, proposals, unsent: this.unsent };
    const showFacts = (): void => this.panels.forEach((panel) => panel.showFacts());
    this.routes = createRoutes(services);
    this.owned = vscode.Disposable.from(
      documents,
      proposals,
      this.visibilityChanged,
      this.closed,
      ...registerPanelCommands(services),
      context.mirror.onChange(showFacts),
      context.mirror.onChange(() => {
        if (context.mirror.state.is === 'connected') this.unsent.prune((id) => context.mirror.sessions.has(id));
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(showFacts),
      vscode.workspace.onDidChangeConfiguration(showFacts),
      proposals.onDidChange(({ id, promptId }) => this.panels.get(id)?.post({ type: 'proposalChanged', promptId })),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (view, state: PageState | undefined) => Promise.resolve(this.restore(view, state)),
      }),
    );
  }

  open(id: string, { preserveFocus = false }: { preserveFocus?: boolean } = {}): void {
    const existing = this.panels.get(id);
    if (existing) return existing.view.reveal(undefined, preserveFocus);
    const where = { viewColumn: this.columnForNewPanel(), preserveFocus };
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

  /** Leaves the tabs open, so that VS Code restores them. */
  dispose(): void {
    this.owned.dispose();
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
    const panel = new Panel(id, view, this.context, this.routes);
    this.panels.set(id, panel);
    view.onDidChangeViewState(() => {
      if (view.active && this.panels.delete(id)) this.panels.set(id, panel);
      this.visibilityChanged.fire();
    });
    view.onDidDispose(() => {
      this.panels.delete(id);
      this.visibilityChanged.fire();
      if (this.context.mirror.sessions.has(id) && !this.unsent.get(id)) this.closed.fire(id);
    });
    this.context.mirror.start();
    this.visibilityChanged.fire();
  }
}
