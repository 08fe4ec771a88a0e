import * as vscode from 'vscode';
import { hasTerminal } from '../../common/kinds';
import type { SessionView } from '../../protocol/session';
import type { SessionLog } from '../log/session-log';
import type { Panels } from '../panel/panels';
import type { PlaceName } from '../panel/place';
import type { Terminals } from '../terminals/terminals';

/** Shows each kind of session in its place: a panel, a terminal or the log. */
export class Views {
  private openedLast: string | undefined;

  constructor(
    private readonly panels: Panels,
    private readonly terminals: Terminals,
    private readonly log: SessionLog,
  ) {}

  readonly onDidChangeVisibility = (listener: () => void): vscode.Disposable =>
    vscode.Disposable.from(this.panels.onDidChangeVisibility(listener), this.terminals.onDidChangeVisibility(listener));

  isVisible(id: string): boolean {
    return this.panels.isVisible(id) || this.terminals.isVisible(id);
  }

  /** The session that the user is in, or was in last. */
  get currentId(): string | undefined {
    const { openedLast, panels } = this;
    const inTerminal = openedLast !== undefined && this.terminals.isVisible(openedLast);
    return inTerminal && !panels.focused ? openedLast : panels.lastUsed?.id;
  }

  /** Only a panel shows its session's error. */
  showsErrorOf(id: string): boolean {
    return this.panels.isVisible(id);
  }

  /** A terminal that has ended has no screen left, so its conversation is shown instead. */
  open(session: SessionView, place?: PlaceName): void {
    this.openedLast = session.id;
    if (session.kind === 'server') void this.log.show(session);
    else if (hasTerminal(session.kind) && session.live) this.terminals.open(session);
    else this.panels.open(session.id, place);
  }
}
