import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import { Emitter, nextEvent, type Disposable } from '../../common/emitter';
import { needsOf } from '../../common/needs';
import { oneLine } from '../../common/text';
import { BelayError, codeOf, messageOf } from '../../protocol/errors';
import { PageCall, type Chip, type Facts, type Focus, type PageEvent } from '../../protocol/panel';
import type { SessionView } from '../../protocol/session';
import { readSetting } from '../settings/settings';
import type { Place } from './place';

/** About what a tab shows before it crowds out its neighbours. */
const TITLE_LENGTH = 32;

export type Route = (params: unknown, panel: Panel) => unknown;
/** What serves each request of the page, by method. */
export type Routes = ReadonlyMap<string, Route>;

/** One session's panel, in a tab or the side bar, and the link to the page inside it. */
export class Panel {
  private page: { webview: vscode.Webview; listener: Disposable } | undefined;
  /** Events for a page that has not loaded yet. */
  private waiting: PageEvent[] | undefined = [];
  private shown: Facts | undefined;
  private chip: Chip | undefined;
  private disposed = false;

  /** Where the keyboard is, as the page last said. */
  focus: Focus = 'outside';
  private readonly focusChanged = new Emitter();
  readonly onDidChangeFocus = this.focusChanged.on;

  constructor(
    readonly id: string,
    readonly view: Place,
    private readonly mirror: SessionMirror,
    private readonly routes: Routes,
    private readonly extensionUri: vscode.Uri,
  ) {
    view.onDidDispose(() => {
      this.disposed = true;
      this.unload();
    });
  }

  /** Puts the page into the webview. One that has shown other pages needs a `key`, by which this one is known. */
  load(webview: vscode.Webview, key?: string): void {
    this.unload();
    const listener = webview.onDidReceiveMessage((message) => {
      const call = PageCall.parse(message);
      if (call.key === key) void this.serve(call);
    });
    this.page = { webview, listener };
    const assets = vscode.Uri.joinPath(this.extensionUri, 'dist', 'webview');
    webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [assets] };
    webview.html = pageOf(webview, assets, key);
    this.mirror.start();
  }

  /** The webview is gone. Events wait for the next one. */
  unload(): void {
    this.page?.listener.dispose();
    this.page = undefined;
    this.waiting ??= [];
    this.noteFocus('outside');
  }

  post(event: PageEvent): void {
    if (this.disposed) return;
    if (this.waiting) this.waiting.push(event);
    else void this.page?.webview.postMessage(event);
  }

  /** Also called when the page loads anew, as it does when its tab moves to another window. */
  onPageReady(): void {
    const waiting = this.waiting ?? [];
    this.waiting = this.shown = undefined;
    this.showFacts();
    if (this.chip) this.post({ type: 'chip', chip: this.chip });
    for (const event of waiting) this.post(event);
  }

  noteFocus(focus: Focus): void {
    if (focus === this.focus) return;
    this.focus = focus;
    this.focusChanged.fire();
  }

  showChip(chip: Chip | undefined): void {
    if (isDeepStrictEqual(chip, this.chip)) return;
    this.chip = chip;
    if (!this.waiting) this.post({ type: 'chip', chip });
  }

  showFacts(): void {
    const { sessions, state } = this.mirror;
    const facts: Facts = {
      sessionId: this.id,
      session: sessions.get(this.id),
      link: state.is,
      linkError: state.is === 'failed' ? state.error : undefined,
      trusted: vscode.workspace.isTrusted,
      maskSecrets: readSetting('maskSecrets'),
    };
    const { shown } = this;
    if (shown?.session && !facts.session) return void this.view.dispose();
    if (shown && (Object.keys(facts) as (keyof Facts)[]).every((key) => facts[key] === shown[key])) return;
    this.shown = facts;
    if (facts.session) this.view.title = titleOf(facts.session);
    if (!this.waiting) this.post({ type: 'facts', facts });
  }

  async whenVisible(): Promise<void> {
    while (!this.view.visible) await nextEvent(this.view.onDidChangeViewState);
  }

  private async serve({ call, method, params }: PageCall): Promise<void> {
    let reply: PageEvent;
    try {
      const route = this.routes.get(method);
      if (!route) throw new BelayError(`A panel may not ask for ${method}.`);
      reply = { type: 'result', call, result: await route({ ...params, id: this.id }, this) };
    } catch (error) {
      reply = { type: 'failure', call, message: messageOf(error), code: codeOf(error) };
    }
    this.post(reply);
  }
}

export function titleOf(session: SessionView): string {
  return (needsOf([session]).length > 0 ? '● ' : '') + oneLine(session.name, TITLE_LENGTH);
}

/** The page can load its own script, styles and font, show images that it already holds, and reach nothing else. */
function pageOf(webview: vscode.Webview, assets: vscode.Uri, key: string | undefined): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    'img-src data:',
    "form-action 'none'",
    "base-uri 'none'",
  ];
  return `<!doctype html>
<html lang="en"${key ? ` class="side-bar" data-key="${key}"` : ''}>
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Claude session</title>
    <link rel="stylesheet" href="${asset('main.css')}">
  </head>
  <body><script nonce="${nonce}" src="${asset('main.js')}"></script></body>
</html>`;
}
