// A real editor with the packaged extension, in a sandbox.
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createLauncher } from './launchers.mjs';
import { COMPILE_CACHE, JSON_SERVER, Profile, QUIET_SETTINGS } from './profile.mjs';
import { GIVE_UP_MS, RESULTS, Window } from './window.mjs';

/** Under a former name, the editor would rewrite its settings as it starts, over any change that a test makes then. */
const THEMES = {
  dark: 'Dark Modern',
  light: 'Light Modern',
  'high-contrast': 'Default High Contrast',
};

/** Menus and dialogs drawn by the workbench, where Playwright can reach them, and nothing that covers a control. */
const TEST_SETTINGS = {
  ...QUIET_SETTINGS,
  'editor.cursorBlinking': 'solid',
  'files.simpleDialog.enable': true,
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'terminal.integrated.gpuAcceleration': 'off',
  'window.dialogStyle': 'custom',
  'window.menuStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'workbench.reduceMotion': 'on',
};

/** The editor is also its own first window, so `editor.runCommand(…)` works. */
export class Editor extends Window {
  #box;
  #program;
  #vsix;
  #template;
  #launch;
  #running;
  #folder;
  #settings;
  #otherWindows = [];

  /** `program` comes from `findEditor`, and `template`, which is optional, from `makeTemplate`. */
  constructor(box, program, vsix, template) {
    super();
    this.#box = box;
    this.#program = program;
    this.#vsix = vsix;
    this.#template = template;
  }

  /**
   * Makes a new profile with the extension in it, and opens the folder (`null` for none). `env` is added to the sandbox's
   * environment, where `undefined` removes a variable. With `trust: false` the window is in Restricted Mode. Only with
   * `checkJson` is it sure to find problems in JSON.
   */
  async open(folder = this.#box.project, options = {}) {
    const { settings, theme = 'dark', trust = true, checkJson = false, env, vsix = this.#vsix } = options;
    const profileFolder = join(this.#box.root, 'editor');
    const cache = this.#template && join(profileFolder, COMPILE_CACHE);
    // An empty gallery keeps code-server from asking a marketplace for anything.
    const variables = Object.entries({ ...this.#box.env, EXTENSIONS_GALLERY: '{}', NODE_COMPILE_CACHE: cache, ...env });
    const defined = Object.fromEntries(variables.filter(([, value]) => value !== undefined));
    this.profile = new Profile(this.#program, profileFolder, defined);
    const filter = (path) => checkJson || basename(path) !== JSON_SERVER;
    if (this.#template) cpSync(this.#template, profileFolder, { recursive: true, filter });
    this.#folder = folder;
    this.#launch = createLauncher(this.profile);
    this.#settings = { ...TEST_SETTINGS, 'security.workspace.trust.enabled': !trust };
    this.configure({ 'workbench.colorTheme': THEMES[theme], ...settings });
    if (vsix !== this.#vsix) rmSync(this.profile.extensions, { recursive: true, force: true });
    if (!existsSync(this.profile.extensions)) await this.profile.install(vsix);
    await this.start();
  }

  /** Starts the editor again after `quit()`, with the same profile and folder. */
  async start() {
    this.#running = await this.#launch(this.#folder);
    await this.attach(this.#running.page);
  }

  /** Closes every window and ends the editor's processes. */
  async quit() {
    const running = this.#running;
    this.#running = undefined;
    this.#otherWindows = [];
    await running?.quit();
  }

  /** Opens another window of the same editor, and gives it. */
  openWindow(folder = this.#folder) {
    return this.windowOpenedBy(() => this.#running.openWindow(folder));
  }

  async windowOpenedBy(action) {
    const [page] = await Promise.all([this.page.context().waitForEvent('page', { timeout: GIVE_UP_MS }), action()]);
    const window = new Window();
    this.#otherWindows.push(window);
    await window.attach(page);
    return window;
  }

  /** Changes settings. A running editor notices a moment later, so wait for the effect. */
  configure(settings) {
    this.profile.writeSettings(Object.assign(this.#settings, settings));
  }

  /** What the editor has saved for a setting. A remote window keeps those of the machine apart. */
  storedSetting(key) {
    const read = (scope) => JSON.parse(readFileSync(join(this.profile.userData, scope, 'settings.json'), 'utf8'));
    return read('Machine')[key] ?? read('User')[key];
  }

  async setTheme(theme) {
    this.configure({ 'workbench.colorTheme': THEMES[theme] });
    const style = { dark: 'vs-dark', light: 'vs', 'high-contrast': 'hc-black' }[theme];
    await this.page.locator(`.monaco-workbench.${style}`).waitFor();
  }

  /** Keeps a picture of each window, and the editor's and Belay's logs, in `test-results/<name>`. Gives their text. */
  async saveEvidence(name) {
    const logs = { editor: join(this.#box.root, 'editor/data/logs'), belay: join(this.#box.belayHome, 'logs') };
    for (const [owner, folder] of Object.entries(logs)) {
      if (existsSync(folder)) cpSync(folder, join(RESULTS, name, owner), { recursive: true });
    }
    const windows = this.#running ? [this, ...this.#otherWindows] : [];
    await Promise.allSettled(windows.map((window, index) => window.screenshot(`${name}/window-${index + 1}`)));
    const texts = await Promise.all(windows.map((window) => window.describe().catch(String)));
    return texts.map((text, index) => `Window ${index + 1} showed:\n${text}`).join('\n');
  }
}
