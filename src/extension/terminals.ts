import * as vscode from 'vscode';
import { RESET_MODES, TerminalViewer } from '../client/terminal-viewer';
import { revealControls } from '../common/text';
import { pause } from '../ipc/timing';
import { messageOf } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import type { Context } from './context';

const OPEN_TABS = 'openTerminals';
/** A pseudoterminal has no back-pressure, so it is fed no faster than the editor draws. */
const CHARACTERS_PER_MS = 2_000;
const FULL_RESET = '\x1bc\x1b[3J';

/** This window's terminal tabs. Closing one only detaches, and those that were open come back after a reload. */
export class Terminals implements vscode.Disposable {
  private readonly tabs = new Map<string, { terminal: vscode.Terminal; tab: Tab }>();
  private toReopen: string[];
  private readonly owned: vscode.Disposable;

  constructor(private readonly context: Context) {
    this.toReopen = context.extension.workspaceState.get(OPEN_TABS, []);
    this.owned = vscode.Disposable.from(
      context.mirror.onChange(() => this.follow()),
      vscode.window.onDidCloseTerminal((closed) => this.forget(closed)),
    );
  }

  open(session: SessionView, preserveFocus = false): void {
    let entry = this.tabs.get(session.id);
    if (!entry) {
      const tab = new Tab(this.context, session);
      const options = { name: session.name, pty: tab, iconPath: new vscode.ThemeIcon('hubot'), isTransient: true };
      this.tabs.set(session.id, (entry = { terminal: vscode.window.createTerminal(options), tab }));
      this.remember();
    }
    entry.terminal.show(preserveFocus);
  }

  close(id: string): void {
    this.tabs.get(id)?.terminal.dispose();
  }

  /** The editor does not tell whether a terminal is on screen, only which one is in front. */
  isActive(id: string): boolean {
    return this.tabs.has(id) && this.tabs.get(id)?.terminal === vscode.window.activeTerminal;
  }

  dispose(): void {
    this.owned.dispose();
  }

  private follow(): void {
    const { sessions, state } = this.context.mirror;
    if (state.is !== 'connected') return;
    for (const session of this.toReopen.splice(0).map((id) => sessions.get(id)))
      if (session?.live) this.open(session, true);
    for (const [id, { tab }] of this.tabs) {
      const session = sessions.get(id);
      if (session) tab.follow(session);
      else if (tab.listed) this.close(id);
    }
  }

  private forget(closed: vscode.Terminal): void {
    if (closed.exitStatus?.reason === vscode.TerminalExitReason.Shutdown) return;
    for (const [id, { terminal }] of this.tabs) if (terminal === closed) this.tabs.delete(id);
    this.remember();
  }

  private remember(): void {
    void this.context.extension.workspaceState.update(OPEN_TABS, [...this.tabs.keys()]);
  }
}

/** One tab. It stays when its run ends, and shows the next run when there is one. */
class Tab implements vscode.Pseudoterminal {
  /** A session that was created just now reaches the mirror a moment after its tab opens. */
  listed = false;
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private readonly renamed = new vscode.EventEmitter<string>();
  readonly onDidChangeName = this.renamed.event;
  private size: vscode.TerminalDimensions | undefined;
  private viewer: TerminalViewer | undefined;
  private shownRun: string | null = null;

  constructor(
    private readonly context: Context,
    private session: SessionView,
  ) {}

  open(size: vscode.TerminalDimensions | undefined): void {
    this.size = size ?? { columns: 80, rows: 24 };
    this.attach();
  }

  follow(session: SessionView): void {
    if (session.name !== this.session.name) this.renamed.fire(session.name);
    this.listed = true;
    this.session = session;
    if (session.live) this.attach();
  }

  handleInput(keys: string): void {
    if (vscode.workspace.isTrusted) this.viewer?.type(keys);
  }

  setDimensions(size: vscode.TerminalDimensions): void {
    this.size = size;
    this.viewer?.resize(size);
  }

  close(): void {
    this.size = undefined;
    this.viewer?.detach();
  }

  private attach(): void {
    const { id, runId } = this.session;
    if (!this.size || this.viewer || runId === this.shownRun) return;
    this.shownRun = runId;
    const viewer = (this.viewer = new TerminalViewer(this.context.client, id, this.size));
    const write = async (data: string): Promise<void> => {
      this.written.fire(data);
      if (data.length > CHARACTERS_PER_MS) await pause(data.length / CHARACTERS_PER_MS);
    };
    viewer.watch(FULL_RESET, write).then(
      (ended) =>
        ended && this.finish(`claude has ended${ended.exitCode === null ? '' : ` with code ${ended.exitCode}`}.`),
      (error: unknown) => {
        this.finish(messageOf(error));
        // The run may well be alive, and is shown again with the next news of it.
        this.shownRun = null;
      },
    );
  }

  private finish(message: string): void {
    this.viewer = undefined;
    this.written.fire(`${RESET_MODES}\r\n\x1b[2m[${revealControls(message).replaceAll('\n', '\r\n')}]\x1b[0m\r\n`);
    if (this.session.live) this.attach();
  }
}
