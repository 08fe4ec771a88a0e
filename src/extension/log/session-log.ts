import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import { followLog } from '../../client/follow';
import { formatEvents } from '../../common/events';
import { isBridge } from '../../common/kinds';
import { messageOf } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { ListEvents } from '../../protocol/sessions';

/** The output channel, which shows one session at a time. */
export class SessionLog implements vscode.Disposable {
  private output: vscode.OutputChannel | undefined;
  private following = new AbortController();

  constructor(private readonly client: Client) {}

  /** Shows the session's events, and follows its log if it is a bridge. */
  async show({ id, name, kind }: SessionView): Promise<void> {
    this.following.abort();
    const { signal } = (this.following = new AbortController());
    const output = (this.output ??= vscode.window.createOutputChannel('Belay', 'log'));
    output.show(true);
    try {
      output.replace(`${name} (${id})\n${formatEvents(await this.client.deliver(ListEvents, { id }))}\n`);
      if (!isBridge(kind)) return;
      for await (const { text } of followLog(this.client, id, signal)) output.append(text);
    } catch (error) {
      if (!signal.aborted) output.appendLine(messageOf(error));
    }
  }

  dispose(): void {
    this.following.abort();
    this.output?.dispose();
  }
}
