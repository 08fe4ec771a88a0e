import * as vscode from 'vscode';
import { hasTerminal } from '../common/kinds';
import { EndIfUnused } from '../protocol/sessions';
import type { SessionView } from '../protocol/session';
import type { Context } from './context';
import { Panels } from './panel/panels';
import { QrCodes } from './qr-code';
import { SessionLog } from './session-log';
import { Terminals } from './terminals';

/** The places where this window can show a session. */
export class Views implements vscode.Disposable {
  readonly panels: Panels;
  readonly terminals: Terminals;
  readonly qrCodes: QrCodes;
  readonly log: SessionLog;
  private readonly visibilityChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeVisibility = this.visibilityChanged.event;
  private readonly owned: vscode.Disposable;

  constructor(context: Context) {
    this.panels = new Panels(context);
    this.terminals = new Terminals(context, () => this.visibilityChanged.fire());
    this.qrCodes = new QrCodes(context);
    this.log = new SessionLog(context.client);
    this.owned = vscode.Disposable.from(
      this.panels,
      this.terminals,
      this.qrCodes,
      this.log,
      this.visibilityChanged,
      this.panels.onDidChangeVisibility(() => this.visibilityChanged.fire()),
      this.panels.onDidClose((id) => void context.client.call(EndIfUnused, { id }).catch(() => undefined)),
    );
  }

  isVisible(id: string): boolean {
    return this.panels.isVisible(id) || this.terminals.isVisible(id);
  }

  /** A terminal that has ended has no screen left, so its conversation is shown instead. */
  open(session: SessionView): void {
    if (session.kind === 'server') void this.log.show(session);
    else if (hasTerminal(session.kind) && session.live) this.terminals.open(session);
    else this.panels.open(session.id);
  }

  dispose(): void {
    this.owned.dispose();
  }
}
