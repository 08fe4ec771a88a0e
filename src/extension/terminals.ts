import * as vscode from 'vscode';
import { RESET_MODES, TerminalViewer } from '../client/terminal-viewer';
import { hasTerminal } from '../common/kinds';
import { revealControls } from '../common/text';
import { pause } from '../ipc/timing';
import { messageOf } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import type { Context } from './context';

const OPEN_TABS = 'openTerminals';
/** A pseudoterminal has no back-pressure, so it is fed no faster than the editor draws. */
const CHARACTERS_PER_MS = 2_000;
const FULL_RESET = '\x1bc\x1b[3J';
const REPORT_FOCUS = '\x1b[?1004h';
const [FOCUS_IN, FOCUS_OUT] = ['\x1b[I', '\x1b[O'];

/** This window's terminal tabs. Closing one only detaches, and those that were open come back after a reload. */
export class Terminals implements vscode.Disposable {
  private readonly tabs = new Map<string, { terminal: vscode.Terminal; tab: Tab }>();
  private toReopen: string[];
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly context: Context,
    private readonly onVisibilityChange: () => void,
  ) {
    this.toReopen = context.extension.workspaceState.get(OPEN_TABS, []);
    this.owned = vscode.Disposable.from(
      context.mirror.onChange(() => this.follow()),
      vscode.window.onDidCloseTerminal((closed) => this.forget(closed)),
      vscode.window.tabGroups.onDidChangeTabs(onVisibilityChange),
    );
  }

  open(session: SessionView, preserveFocus = false): void {
    let entry = this.tabs.get(session.id);
    if (!entry) {
      const tab = new Tab(this.context, session, this.onVisibilityChange);
      const options = { name: session.name, pty: tab, iconPath: new vscode.ThemeIcon('hubot'), isTransient: true };
      this.tabs.set(session.id, (entry = { terminal: vscode.window.createTerminal(options), tab }));
      this.remember();
    }
    entry.terminal.show(preserveFocus);
  }

  /** The editor does not tell whether its bottom panel is open, so a terminal there counts while it has the keyboard. */
  isVisible(id: string): boolean {
    const entry = this.tabs.get(id);
    return entry !== undefined && (entry.tab.focused || isInFrontOfItsGroup(entry.terminal));
  }

  dispose(): void {
    this.owned.dispose();
  }

  private follow(): void {
    const { sessions, state } = this.context.mirror;
    if (state.is !== 'connected') return;
    for (const session of this.toReopen.splice(0).map((id) => sessions.get(id)))
      if (session?.live && hasTerminal(session.kind)) this.open(session, true);
    for (const [id, { terminal, tab }] of this.tabs) {
      const session = sessions.get(id);
      // A move that fails brings the session back to its tab.
      if (session && (hasTerminal(session.kind) || session.movingTo !== null)) tab.follow(session);
      else if (tab.listed) terminal.dispose();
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

/** An editor tab tells only the name of its terminal, so one that shares its name cannot be told apart. */
function isInFrontOfItsGroup({ name }: vscode.Terminal): boolean {
  return (
    vscode.window.terminals.filter((other) => other.name === name).length === 1 &&
    vscode.window.tabGroups.all.some(
      ({ activeTab }) => activeTab?.input instanceof vscode.TabInputTerminal && activeTab.label === name,
    )
  );
}

/** One tab. It stays when its run ends, and shows the next run when there is one. */
class Tab implements vscode.Pseudoterminal {
  /** A session that was created just now reaches the mirror a moment after its tab opens. */
  listed = false;
  /** From the focus reports that `claude` asks its terminal for. */
  focused = false;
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
    private readonly onFocusChange: () => void,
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
    if (keys === FOCUS_IN || keys === FOCUS_OUT) {
      this.focused = keys === FOCUS_IN;
      this.onFocusChange();
    }
    if (keys === '\r' && !this.session.live) void vscode.commands.executeCommand('belay.resume', this.session.id);
    else if (vscode.workspace.isTrusted) this.viewer?.type(keys);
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
    const { id, runId, kind } = this.session;
    if (!this.size || this.viewer || runId === this.shownRun || !hasTerminal(kind)) return;
    this.shownRun = runId;
    const viewer = (this.viewer = new TerminalViewer(this.context.client, id, this.size));
    const write = async (data: string): Promise<void> => {
      this.written.fire(data);
      if (data.length > CHARACTERS_PER_MS) await pause(data.length / CHARACTERS_PER_MS);
    };
    viewer.watch(FULL_RESET, write).then(
      (ended) => {
        const code = typeof ended?.exitCode === 'number' ? ` with code ${ended.exitCode}` : '';
        if (ended) this.finish(`claude has ended${code}. Press Enter to resume.`);
      },
      (error: unknown) => {
        this.finish(messageOf(error));
        // The run may well be alive, and is shown again with the next news of it.
        this.shownRun = null;
      },
    );
  }

  private finish(message: string): void {
    this.viewer = undefined;
    const text = revealControls(message).replaceAll('\n', '\r\n');
    this.written.fire(`${RESET_MODES}${REPORT_FOCUS}\r\n\x1b[2m[${text}]\x1b[0m\r\n`);
    if (this.session.live) this.attach();
  }
}
