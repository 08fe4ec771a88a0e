import * as vscode from 'vscode';
import { followLog } from '../client/follow';
import { hasTerminal, isBridge } from '../common/kinds';
import { formatEvents } from '../common/events';
import { messageOf } from '../protocol/errors';
import { EndIfUnused } from '../protocol/fleet';
import type { SessionView } from '../protocol/session';
import { ListEvents } from '../protocol/sessions';
import type { Context } from './context';
import { Panels } from './panel/panels';
import { Terminals } from './terminals';

/** The places where this window can show a session. */
export class Views implements vscode.Disposable {
  readonly panels: Panels;
  readonly terminals: Terminals;
  private readonly visibilityChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeVisibility = this.visibilityChanged.event;
  private readonly owned: vscode.Disposable;
  private output: vscode.OutputChannel | undefined;
  private following = new AbortController();

  constructor(private readonly context: Context) {
    this.panels = new Panels(context);
    this.terminals = new Terminals(context, () => this.visibilityChanged.fire());
    this.owned = vscode.Disposable.from(
      this.panels,
      this.terminals,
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
    if (session.kind === 'server') void this.showLog(session);
    else if (hasTerminal(session.kind) && session.live) this.terminals.open(session);
    else this.panels.open(session.id);
  }

  /** Shows the session's events in the output channel, and follows its log if it is a bridge. */
  async showLog({ id, name, kind }: SessionView): Promise<void> {
    this.following.abort();
    const { signal } = (this.following = new AbortController());
    const output = (this.output ??= vscode.window.createOutputChannel('Belay', 'log'));
    output.show(true);
    try {
      output.replace(`${name} (${id})\n${formatEvents(await this.context.client.deliver(ListEvents, { id }))}\n`);
      if (!isBridge(kind)) return;
      for await (const { text } of followLog(this.context.client, id, signal)) output.append(text);
    } catch (error) {
      if (!signal.aborted) output.appendLine(messageOf(error));
    }
  }

  dispose(): void {
    this.following.abort();
    this.owned.dispose();
    this.output?.dispose();
  }
}
