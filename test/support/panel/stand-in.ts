// Stands in for the VS Code window around a panel's page. Requests for the supervisor go to the real one. Requests
// for VS Code itself are only noted: test/editor checks what the extension does with them.
import { SessionMirror } from '../../../src/client/mirror';
import { ReadOlder, WatchConversation } from '../../../src/protocol/conversation';
import * as direct from '../../../src/protocol/direct';
import { codeOf, messageOf } from '../../../src/protocol/errors';
import { CopyText, KeepUnsent, NoteFocus, OpenText, PageReady, Ping } from '../../../src/protocol/panel';
import { AnswerPrompt, CreateSession, ResumeSession } from '../../../src/protocol/sessions';
import { RunShellCommand } from '../../../src/protocol/shell';
import { GIVE_UP_MS, Window } from '../../../dev/editor/window.mjs';
import { writePanelPage } from '../../../dev/panel/page.mjs';

const PASSED_ON = [
  ReadOlder,
  ResumeSession,
  direct.GetCatalog,
  direct.GetContextUsage,
  direct.InterruptAndWithdraw,
  direct.StopTask,
  direct.SuggestFiles,
  direct.WithdrawMessage,
];
/** These are asked again when the supervisor goes away. */
const DELIVERED = [AnswerPrompt, WatchConversation, direct.SendMessage, RunShellCommand];
const NOTED = [CopyText, NoteFocus, OpenText];

/** It has the panel's locators and steps of an editor's `Window`, and none of the workbench. */
export class StandInWindow extends Window {
  /** The session on show, and the client that serves its page. */
  id;
  client;
  /** A test can serve more requests, as `[request, handle]`. Add them before `open`. */
  readonly routes = [];
  /** The parameters of the page's latest request of each kind in `NOTED`. */
  private readonly noted = new Map();
  private unsent;
  private gate = Promise.resolve();

  constructor(
    private readonly box,
    page,
  ) {
    super();
    this.page = page;
    page.setDefaultTimeout(GIVE_UP_MS);
  }

  panel() {
    return this.page;
  }

  /** Shows the session `id`, or starts one with the other options. `env` is added to the sandbox's environment. */
  async open({ id, env, ...options } = {}) {
    const { box, page } = this;
    this.client = await box.connect(undefined, env);
    this.id = id ?? (await this.client.call(CreateSession, { folder: box.project, kind: 'direct', ...options })).id;
    const routes = this.createRoutes();
    await page.exposeFunction('toWindow', (json) => void this.serve(routes, JSON.parse(json)));
    await page.addInitScript(() => {
      window.acquireVsCodeApi = () => ({
        postMessage: (message) => window.toWindow(JSON.stringify(message)),
        getState: () => JSON.parse(sessionStorage.state ?? 'null') ?? undefined,
        setState: (state) => (sessionStorage.state = JSON.stringify(state)),
      });
    });
    await page.goto(writePanelPage(box.dist, box.root, { reduceMotion: true }));
    await this.conversation().waitFor();
  }

  async reload() {
    await this.page.reload();
  }

  /** Makes a request of the supervisor about this session. */
  call(request, params = {}) {
    return this.client.call(request, { ...params, id: this.id });
  }

  lastAsked(request) {
    return this.noted.get(request);
  }

  /** Sends the page an event, as a command of the extension does. */
  async post(event) {
    await this.gate;
    // A page that is closing or reloading misses it, as in VS Code.
    await this.page
      .evaluate((json) => window.postMessage(JSON.parse(json), '*'), JSON.stringify(event))
      .catch(() => {});
  }

  /** Holds back all answers and events until the returned function is called. */
  fallSilent() {
    let resume;
    this.gate = new Promise((resolve) => (resume = resolve));
    return resume;
  }

  private createRoutes() {
    const { client, id } = this;
    const mirror = new SessionMirror(client);
    const showFacts = () => {
      const facts = { sessionId: id, session: mirror.sessions.get(id), link: mirror.state.is };
      return this.post({ type: 'facts', facts: { ...facts, trusted: true, maskSecrets: true } });
    };
    mirror.onChange(showFacts);
    mirror.start();
    return [
      ...this.routes,
      ...PASSED_ON.map((request) => [request, (params) => client.call(request, params)]),
      ...DELIVERED.map((request) => [request, (params) => client.deliver(request, params)]),
      ...NOTED.map((request) => [request, (params) => void this.noted.set(request, params)]),
      [PageReady, () => showFacts().then(() => this.unsent)],
      [KeepUnsent, ({ unsent }) => void (this.unsent = unsent)],
      [Ping, () => null],
    ];
  }

  private async serve(routes, { call, method, params }) {
    try {
      const [request, handle] = routes.find(([known]) => known.method === method) ?? [];
      if (!request) throw new Error(`${method} needs a real editor.`);
      await this.post({ type: 'result', call, result: await handle(request.schema.parse({ ...params, id: this.id })) });
    } catch (error) {
      await this.post({ type: 'failure', call, message: messageOf(error), code: codeOf(error) });
    }
  }
}
