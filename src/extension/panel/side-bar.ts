// The view that shows one session in the side bar. VS Code makes it only when it is first shown, and makes it anew when
// the user drags it elsewhere, so which session it has is kept here.
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { Emitter, type Disposable } from '../../common/emitter';
import { needsOf } from '../../common/needs';
import { plural } from '../../common/text';
import { staticPage } from '../workbench/page';
import { titleOf, type Panel } from './panel';
import type { Place } from './place';

export const SIDE_BAR_VIEW = 'belay.sideBar';
const STORAGE_KEY = 'sideBar';

const EMPTY_COMMANDS = ['belay.sideBar.run', 'belay.sideBar.choose'];
const EMPTY_STYLE = `
  a { display: block; max-width: 300px; margin: 8px auto; padding: 5px; border-radius: 4px; text-align: center;
    border: 1px solid var(--vscode-button-border, transparent); text-decoration: none; }
  a, a:hover { color: var(--vscode-button-foreground); background: var(--vscode-button-background); }
  a:hover { background: var(--vscode-button-hoverBackground); }
  a:focus { outline-offset: 2px; }`;
const EMPTY_BODY = `<title>No session</title>
  <p>Keep a session here, beside your files. Claude goes on working when it is out of sight.</p>
  <a href="command:belay.sideBar.run">Run Claude here</a>
  <a href="command:belay.sideBar.choose">Choose a Session…</a>`;

/** Which session the side bar shows. It outlasts a reload. */
export interface SideBarState {
  sessionId: string;
  /** The view's messages and saved state pass from each page to the next. This tells whose they are. */
  key: string;
}

export class SideBar {
  readonly subscriptions: Disposable[];
  private view: vscode.WebviewView | undefined;
  private shown: { panel: Panel; key: string } | undefined;
  private drawing: Promise<void> | undefined;
  private readonly changed = new Emitter();

  constructor(
    private readonly mirror: SessionMirror,
    private readonly storage: vscode.Memento,
  ) {
    this.subscriptions = [
      mirror.onChange(() => this.showTitle()),
      vscode.window.registerWebviewViewProvider(
        SIDE_BAR_VIEW,
        { resolveWebviewView: (view) => this.attach(view) },
        { webviewOptions: { retainContextWhenHidden: true } },
      ),
    ];
  }

  get panel(): Panel | undefined {
    return this.shown?.panel;
  }

  /** What it showed before the window reloaded. */
  get stored(): SideBarState | undefined {
    return this.storage.get<SideBarState>(STORAGE_KEY);
  }

  /** Shows the panel that `create` makes for its place here. The one before it must have been disposed. */
  show(state: SideBarState, create: (place: Place) => Panel): Panel {
    const panel = create(this.createPlace());
    this.shown = { panel, key: state.key };
    this.update(state);
    return panel;
  }

  private createPlace(): Place {
    const [changed, disposed] = [new Emitter(), new Emitter()];
    const forwarding = this.changed.on(() => changed.fire());
    const isVisible = (): boolean => this.view?.visible ?? false;
    const place: Place = {
      isSideBar: true,
      title: '',
      active: false,
      viewColumn: undefined,
      get visible() {
        return isVisible();
      },
      onDidChangeViewState: changed.on,
      onDidDispose: disposed.on,
      reveal: () => void vscode.commands.executeCommand(`${SIDE_BAR_VIEW}.focus`),
      dispose: () => {
        if (this.panel?.view !== place) return;
        forwarding.dispose();
        this.shown = undefined;
        this.update(undefined);
        disposed.fire();
      },
    };
    return place;
  }

  private update(state: SideBarState | undefined): void {
    void this.storage.update(STORAGE_KEY, state);
    void vscode.commands.executeCommand('setContext', 'belay.sideBarHasSession', !!state);
    // When one session replaces another, this draws only the second.
    this.drawing ??= Promise.resolve().then(() => {
      this.drawing = undefined;
      this.draw();
    });
  }

  private attach(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidChangeVisibility(() => this.changed.fire());
    view.onDidDispose(() => {
      if (this.view !== view) return;
      this.view = undefined;
      this.panel?.unload();
      this.changed.fire();
    });
    this.draw();
    this.changed.fire();
  }

  private draw(): void {
    if (!this.view) return;
    const { webview } = this.view;
    this.showTitle();
    if (this.shown) return this.shown.panel.load(webview, this.shown.key);
    webview.options = { enableCommandUris: EMPTY_COMMANDS, localResourceRoots: [] };
    webview.html = staticPage(EMPTY_STYLE, EMPTY_BODY);
  }

  private showTitle(): void {
    if (!this.view) return;
    const session = this.panel && this.mirror.sessions.get(this.panel.id);
    const value = needsOf(session ? [session] : []).length;
    this.view.title = session && titleOf(session);
    // VS Code leaves the last badge in place when it is given none, and hides one of zero.
    this.view.badge = { value, tooltip: value > 0 ? `${plural(value, 'item')} waiting for you` : '' };
  }
}
