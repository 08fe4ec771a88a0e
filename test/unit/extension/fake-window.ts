// The whole extension, activated in this process, with just enough of VS Code's API around it.
import { onTestFinished, vi } from 'vitest';
import { settled } from '../client/fake-supervisor';

class EventEmitter {
  listeners = [];
  event = (listener) => {
    this.listeners.push(listener);
    return { dispose: () => (this.listeners = this.listeners.filter((other) => other !== listener)) };
  };
  fire = (value) => this.listeners.forEach((listener) => listener(value));
  dispose() {}
}

class Disposable {
  constructor(readonly dispose = () => {}) {}
  static from = (...all) => new Disposable(() => all.forEach((one) => one.dispose()));
}

class Named {
  constructor(readonly id) {}
  appendText = () => this;
  appendMarkdown = () => this;
}

/** Call `fakeSupervisor` first. Errors that the extension logs or shows are in `errors`. `stored` outlasts a window. */
export async function openWindow({ trusted = true, stored = new Map() } = {}) {
  const [commands, events, trees] = [new Map(), new Map(), new Map()];
  const seen = { errors: [], notifications: [], picks: [], terminals: [], pages: [], statusBar: {} };
  /** `agreesTo` has the buttons of a warning that the user presses, and the items that they pick. */
  Object.assign(seen, { agreesTo: [], commands: [], copied: [], details: [], documents: [], views: new Map() });
  const event = (name) => events.get(name) ?? events.set(name, new EventEmitter()).get(name);
  /** Any event or provider that is not listed is accepted. */
  const api = (members) =>
    new Proxy(members, {
      get: (_, name) =>
        name.startsWith?.('onDid') && !members[name]
          ? event(name).event
          : (members[name] ?? (name.startsWith?.('register') ? () => new Disposable() : undefined)),
    });
  const widget = (members) => api(Object.assign(members, { show() {}, hide() {}, reveal() {}, dispose: vi.fn() }));
  const storage = () => ({ get: (_, fallback) => fallback, inspect() {}, update() {}, keys: () => [] });
  const memento = {
    get: (key, fallback) => structuredClone(stored.get(key)) ?? fallback,
    update: async (key, value) => void (value === undefined ? stored.delete(key) : stored.set(key, value)),
    keys: () => [...stored.keys()],
  };
  const record = (list) => async (shown) => void list.push(shown);

  const workspace = { isTrusted: trusted, textDocuments: seen.documents, getConfiguration: storage };
  const state = { focused: true, active: true };
  const run = async (id, ...args) => (seen.commands.push(id), commands.get(id)?.(...args));
  let sideBarProvider;
  /** A tab or a view, and the page in it. */
  const createPage = () => {
    const [posted, received, disposed] = [[], new EventEmitter(), new EventEmitter()];
    const webview = { asWebviewUri: String, onDidReceiveMessage: received.event, postMessage: record(posted) };
    const key = () => /data-key="(.*?)"/.exec(webview.html)?.[1];
    /** Asks as the page does, or as the one with the key `from`, and gives the window's answer. */
    const ask = async ({ method }, params = {}, from = key()) => {
      received.fire({ call: method, method, params, key: from });
      await settled();
      return posted.findLast(({ call }) => call === method);
    };
    const view = widget({ visible: true, webview, onDidDispose: disposed.event });
    view.dispose.mockImplementation(disposed.fire);
    return { ask, key, posted, view };
  };
  vi.doMock('vscode', () => ({
    EventEmitter,
    Disposable,
    ...Object.fromEntries(['ThemeIcon', 'ThemeColor', 'TreeItem', 'MarkdownString'].map((name) => [name, Named])),
    ...Object.fromEntries(
      [
        'TreeItemCollapsibleState',
        'QuickPickItemKind',
        'ProgressLocation',
        'CodeActionKind',
        'StatusBarAlignment',
        'ViewColumn',
        'CommentMode',
        'CommentThreadCollapsibleState',
        'TerminalExitReason',
      ].map((name) => [name, {}]),
    ),
    Uri: Object.assign(class {}, { joinPath: () => '', file: (path) => ({ with: (parts) => ({ path, ...parts }) }) }),
    env: { clipboard: { writeText: record(seen.copied) } },
    languages: api({}),
    comments: { createCommentController: () => widget({ createCommentThread: () => widget({}) }) },
    Range: Named,
    TextEditorSelectionChangeKind: { Mouse: 2 },
    workspace: api(workspace),
    commands: { registerCommand: (id, act) => (commands.set(id, act), new Disposable()), executeCommand: run },
    window: api({
      state,
      terminals: [],
      visibleTextEditors: [],
      tabGroups: api({ all: [], activeTabGroup: {} }),
      withProgress: (_, work) => work(),
      showErrorMessage: record(seen.errors),
      showWarningMessage: async (shown, ...buttons) => {
        seen.notifications.push(shown);
        if (buttons[0]?.detail) seen.details.push(buttons[0].detail);
        return seen.agreesTo.find((button) => buttons.includes(button));
      },
      showInformationMessage: record(seen.notifications),
      showQuickPick: async (items) => (
        seen.picks.push(items),
        items.find?.(({ label }) => seen.agreesTo.includes(label))
      ),
      setStatusBarMessage() {},
      createStatusBarItem: () => widget(seen.statusBar),
      createTreeView(id, { treeDataProvider }) {
        trees.set(id, treeDataProvider);
        seen.views.set(id, {});
        return widget(seen.views.get(id));
      },
      createTerminal: ({ pty, ...options }) => {
        const terminal = widget(options);
        seen.terminals.push(pty ?? terminal);
        return terminal;
      },
      createWebviewPanel() {
        const page = createPage();
        seen.pages.push(page);
        return page.view;
      },
      registerWebviewViewProvider: (_, provider) => ((sideBarProvider = provider), new Disposable()),
    }),
  }));

  const logged = vi.spyOn(console, 'error').mockImplementation(record(seen.errors));
  const subscriptions = [];
  onTestFinished(() => {
    Disposable.from(...subscriptions).dispose();
    logged.mockRestore();
  });
  const { activate } = await import('../../../src/extension/main');
  activate({ subscriptions, extension: {}, extensionPath: '', globalState: memento, workspaceState: memento });
  await run('belay.showSessions');
  await settled();

  const rowsOf = (tree, parent?) =>
    tree.getChildren(parent).flatMap((node) => [{ node, ...tree.getTreeItem(node) }, ...rowsOf(tree, node)]);
  return {
    ...seen,
    run,
    /** Makes the side bar's view, as VS Code does when it is first shown. */
    showSideBar() {
      const page = createPage();
      sideBarProvider.resolveWebviewView(page.view);
      return page;
    },
    rows: (view) => rowsOf(trees.get(view)),
    fire: (name, value) => (event(name).fire(value), settled()),
    /** Whether the user is at the keyboard. */
    setActive(active) {
      state.active = active;
      return this.fire('onDidChangeWindowState', state);
    },
    grantTrust() {
      workspace.isTrusted = true;
      return this.fire('onDidGrantWorkspaceTrust');
    },
  };
}
