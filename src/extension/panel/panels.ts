import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { Emitter, nextEvent, type Disposable } from '../../common/emitter';
import type { PageState } from '../../protocol/panel';
import { readSetting } from '../settings/settings';
import { Panel, type Routes } from './panel';
import type { Place, PlaceName } from './place';
import type { SideBar, SideBarState } from './side-bar';
import type { UnsentStore } from './unsent';

const VIEW_TYPE = 'belay.session';

/** This window's session panels, one for each session at most. They stay open at exit, and come back. */
export class Panels {
  /** By session id, the one used last at the end. */
  private readonly panels = new Map<string, Panel>();
  /** For each command of the side bar that is under way, the sessions that there were before it. */
  private readonly sideBarCommands = new Set<Set<string>>();
  readonly subscriptions: Disposable[];

  private readonly visibilityChanged = new Emitter();
  readonly onDidChangeVisibility = this.visibilityChanged.on;

  private readonly focusChanged = new Emitter();
  readonly onDidChangeFocus = this.focusChanged.on;

  private readonly closed = new Emitter<string>();
  /** The user closed that session's panel, and left nothing unsent in it. */
  readonly onDidClose = this.closed.on;

  constructor(
    private readonly mirror: SessionMirror,
    private readonly routes: Routes,
    private readonly unsent: UnsentStore,
    private readonly sideBar: SideBar,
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
        deserializeWebviewPanel: (view, state: PageState | undefined) => Promise.resolve(this.restoreTab(view, state)),
      }),
    ];
    if (sideBar.stored) void this.restoreSideBar(sideBar.stored);
  }

  /** Shows the session where it is. One that has no panel gets it in `place`. */
  open(id: string, place = this.placeForNewPanel(id)): void {
    const existing = this.panels.get(id);
    if (existing) return existing.view.reveal();
    if (place === 'tab') return this.openTab(id);
    if (this.sideBar.panel) this.remove(this.sideBar.panel);
    this.putInSideBar({ sessionId: id, key: crypto.randomUUID() }).view.reveal();
  }

  /** Shows the session in `place`, and no longer where it was. */
  move(id: string, place: PlaceName): void {
    const panel = this.panels.get(id);
    if (panel && (panel.view.isSideBar ? 'sideBar' : 'tab') !== place) this.remove(panel);
    this.open(id, place);
  }

  /** Runs a command, and has the side bar show the session that it makes, whatever the setting says. */
  async forSideBar(command: () => Thenable<unknown>): Promise<void> {
    const before = new Set(this.mirror.sessions.keys());
    this.sideBarCommands.add(before);
    await Promise.resolve(command()).finally(() => this.sideBarCommands.delete(before));
  }

  get(id: string): Panel | undefined {
    return this.panels.get(id);
  }

  isVisible(id: string): boolean {
    return this.panels.get(id)?.view.visible ?? false;
  }

  /** The one used last at the end. */
  get all(): Panel[] {
    return [...this.panels.values()];
  }

  get lastUsed(): Panel | undefined {
    return this.all.at(-1);
  }

  get focused(): Panel | undefined {
    return this.all.findLast(({ view, focus }) => view.visible && focus !== 'outside');
  }

  get activeTab(): Panel | undefined {
    return this.all.find(({ view }) => view.active);
  }

  get inSideBar(): Panel | undefined {
    return this.sideBar.panel;
  }

  /** The panel that a command is meant for. One from a tab's title bar is given a URI, and means that tab. */
  inSight(argument?: unknown): Panel | undefined {
    const tab = argument instanceof vscode.Uri ? this.activeTab : undefined;
    return tab ?? this.all.findLast(({ view }) => view.visible);
  }

  private placeForNewPanel(id: string): PlaceName {
    return [...this.sideBarCommands].some((before) => !before.has(id)) ? 'sideBar' : readSetting('openIn');
  }

  /** With the other tabs, else beside the file that is being edited. */
  private openTab(id: string): void {
    const fallback = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const column = this.all.findLast(({ view }) => !view.isSideBar)?.view.viewColumn ?? fallback;
    // A hidden page keeps its place and its selection. It stops following the conversation.
    this.putInTab(id, vscode.window.createWebviewPanel(VIEW_TYPE, 'Claude', column, { retainContextWhenHidden: true }));
  }

  private restoreTab(view: vscode.WebviewPanel, state: PageState | undefined): void {
    if (state && !this.panels.has(state.sessionId)) return this.putInTab(state.sessionId, view);
    // VS Code restores a background tab only when it is first shown, and by then its session may have a new panel.
    view.dispose();
    if (!state) return;
    this.open(state.sessionId);
    if (state.unsent) this.panels.get(state.sessionId)?.post({ type: 'add', unsent: state.unsent });
  }

  private async restoreSideBar(state: SideBarState): Promise<void> {
    const panel = this.putInSideBar(state);
    while (this.mirror.state.is !== 'connected') await nextEvent(this.mirror.onChange);
    if (!this.mirror.sessions.has(panel.id)) panel.view.dispose();
  }

  private putInTab(id: string, view: vscode.WebviewPanel): void {
    view.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    this.adopt(id, view).load(view.webview);
    this.visibilityChanged.fire();
  }

  private putInSideBar(state: SideBarState): Panel {
    const panel = this.sideBar.show(state, (place) => this.adopt(state.sessionId, place));
    this.visibilityChanged.fire();
    return panel;
  }

  /** Takes a panel away without counting that as closing it, which would end a session that is still unused. */
  private remove(panel: Panel): void {
    this.panels.delete(panel.id);
    panel.view.dispose();
  }

  private adopt(id: string, view: Place): Panel {
    const panel = new Panel(id, view, this.mirror, this.routes, this.extensionUri);
    const isListed = (): boolean => this.panels.get(id) === panel;
    const noteUse = (): void => {
      if (isListed() && this.panels.delete(id)) this.panels.set(id, panel);
    };
    this.panels.set(id, panel);
    panel.onDidChangeFocus(() => {
      if (panel.focus !== 'outside') noteUse();
      this.focusChanged.fire();
    });
    view.onDidChangeViewState(() => {
      if (view.active) noteUse();
      this.visibilityChanged.fire();
    });
    view.onDidDispose(() => {
      const wasClosed = isListed() && this.panels.delete(id);
      this.visibilityChanged.fire();
      if (wasClosed && this.mirror.sessions.has(id) && !this.unsent.get(id)) this.closed.fire(id);
    });
    return panel;
  }
}
