import * as vscode from 'vscode';
import { RESET_MODES, TerminalViewer } from '../client/terminal-viewer';
import { hasTerminal } from '../common/kinds';
import { revealControls } from '../common/text';
import { pause } from '../system/timing';
import { messageOf } from '../protocol/errors';
import type { SessionView } from '../protocol/session';
import type { Context } from './context';

const OPEN_TABS = 'terminalTabs';
/** A pseudoterminal has no back-pressure, so it is fed no faster than the editor draws. */
const CHARACTERS_PER_MS = 2_000;
const FULL_RESET = '\x1bc\x1b[3J';
/** A `claude` that is killed leaves the cursor inside its input box. */
const TO_LAST_ROW = '\x1b[r\x1b[999H';
const REPORT_FOCUS = '\x1b[?1004h';
const [FOCUS_IN, FOCUS_OUT] = ['\x1b[I', '\x1b[O'];

/** A tab to bring back: in that column of the editor area, or else in the bottom panel. */
interface SavedTab {
  id: string;
  viewColumn?: vscode.ViewColumn;
}

/** This window's terminal tabs. Closing one only detaches, and those that were open come back after a reload. */
export class Terminals implements vscode.Disposable {
  private readonly tabs = new Map<string, { terminal: vscode.Terminal; tab: Tab }>();
  private toReopen: SavedTab[];
  private readonly owned: vscode.Disposable;

  constructor(
    private readonly context: Context,
    private readonly onVisibilityChange: () => void,
  ) {
    this.toReopen = context.extension.workspaceState.get(OPEN_TABS, []);
    this.owned = vscode.Disposable.from(
      context.mirror.onChange(() => this.follow()),
      vscode.window.onDidCloseTerminal((closed) => this.forget(closed)),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
        // Not when one closes, as they all do at a reload. A terminal that goes to the panel takes the keyboard.
        if (opened.some(({ input }) => input instanceof vscode.TabInputTerminal)) this.remember();
        onVisibilityChange();
      }),
    );
  }

  open(session: SessionView): void {
    (this.tabs.get(session.id)?.terminal ?? this.create(session)).show();
  }

  /** The editor does not tell whether its bottom panel is open, so a terminal there counts while it has the keyboard. */
  isVisible(id: string): boolean {
    const entry = this.tabs.get(id);
    return entry !== undefined && (entry.tab.focused || editorTabOf(entry.terminal)?.isActive === true);
  }

  dispose(): void {
    this.owned.dispose();
  }

  private create(session: SessionView, viewColumn?: vscode.ViewColumn): vscode.Terminal {
    const tab = new Tab(this.context, session, () => {
      if (tab.focused) this.remember();
      this.onVisibilityChange();
    });
    const terminal = vscode.window.createTerminal({
      name: session.name,
      pty: tab,
      iconPath: new vscode.ThemeIcon('hubot'),
      isTransient: true,
      location: viewColumn && { viewColumn, preserveFocus: true },
    });
    this.tabs.set(session.id, { terminal, tab });
    this.remember();
    return terminal;
  }

  private follow(): void {
    const { sessions, state } = this.context.mirror;
    if (state.is !== 'connected') return;
    for (const { id, viewColumn } of this.toReopen.splice(0)) {
      const session = sessions.get(id);
      if (session?.live && hasTerminal(session.kind) && !this.tabs.has(id)) this.create(session, viewColumn).show(true);
    }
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
    this.onVisibilityChange();
  }

  private remember(): void {
    const saved = [...this.tabs].map(([id, { terminal }]): SavedTab => ({
      id,
      viewColumn: editorTabOf(terminal)?.group.viewColumn,
    }));
    void this.context.extension.workspaceState.update(OPEN_TABS, saved);
  }
}

/** An editor tab tells only the name of its terminal, so one that shares its name cannot be told apart. */
function editorTabOf({ name }: vscode.Terminal): vscode.Tab | undefined {
  if (vscode.window.terminals.filter((other) => other.name === name).length !== 1) return undefined;
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .find(({ input, label }) => input instanceof vscode.TabInputTerminal && label === name);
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
    else this.viewer?.type(keys);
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
    this.written.fire(`${RESET_MODES}${REPORT_FOCUS}${TO_LAST_ROW}\r\n\x1b[2m[${text}]\x1b[0m\r\n`);
    if (this.session.live) this.attach();
  }
}
