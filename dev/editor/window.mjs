// One editor window, used as a person would. The workbench's selectors are all here.
import { join } from 'node:path';
import { ROOT } from '../sandbox.mjs';
import { until } from '../until.mjs';

export const RESULTS = join(ROOT, 'test-results');

/** Only there to turn a hang into a failure that names what was missing. */
export const GIVE_UP_MS = 60_000;
/** How long one try at a menu or the palette may take; the workbench closes them when anything takes the focus. */
const ATTEMPT_MS = 3000;

const escaped = (text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
const exactly = (text) => new RegExp(`^\\s*${escaped(text)}\\s*$`);
/** A string must be the whole label; a pattern is taken as it is. */
const labelled = (label) => ({ hasText: typeof label === 'string' ? exactly(label) : label });

/** Methods that are nouns give Playwright locators; those that are verbs wait until they can act. */
export class Window {
  /** @type {import('playwright-core').Page} */
  page;

  async attach(page) {
    this.page = page;
    page.setDefaultTimeout(GIVE_UP_MS);
    await this.#restored();
  }

  async reload() {
    await this.untilReloaded(() => this.runCommand('Developer: Reload Window'));
  }

  /** For an action that replaces the workbench, such as opening a folder. */
  async untilReloaded(action) {
    await Promise.all([this.page.waitForEvent('domcontentloaded'), action()]);
    await this.#restored();
  }

  /** Runs a command from the palette, by its full title. */
  async runCommand(title) {
    // The palette lists only the commands that were there when it opened, so open it again until this one is.
    await this.#retry(async (timeout) => {
      await this.page.locator('.part.statusbar').focus({ timeout });
      await this.page.keyboard.press('F1');
      await this.quickInput().locator('.quick-input-box input').fill(`>${title}`, { timeout });
      await this.quickPickItem(title).waitFor({ timeout });
    });
    await this.pick(title);
  }

  quickInput() {
    return this.page.locator('.quick-input-widget:visible');
  }

  quickPickItem(label) {
    const name = this.page.locator('.label-name', labelled(label));
    return this.quickInput().locator('.monaco-list-row', { has: name }).first();
  }

  /** The labels in the open quick pick. */
  async quickPickLabels() {
    const labels = this.quickInput().locator('.quick-input-list-row:first-child .label-name');
    await labels.first().waitFor();
    return (await labels.allInnerTexts()).map((label) => label.trim());
  }

  async pick(label) {
    await this.quickPickItem(label).click();
  }

  /** Fills the open input box, and accepts it. */
  async answer(text) {
    const input = this.quickInput().getByRole('textbox');
    await input.fill(text);
    await input.press('Enter');
  }

  /** The document inside the visible webview; with several side by side, the one at `index`. */
  panel(index = 0) {
    return this.page.locator('iframe.webview.ready:visible').nth(index).contentFrame().frameLocator('#active-frame');
  }

  /** Goes through "Run Claude here" in the window's only folder. */
  async run(kind, mode = 'Ask first') {
    await this.runCommand('Belay: Run Claude here');
    await this.pick(kind);
    await this.pick(mode);
  }

  /** Starts a Direct Session in the window's only folder, and waits for its panel. */
  async runClaudeHere({ mode } = {}) {
    await this.run('Here in VS Code', mode);
    await this.messageBox().waitFor();
  }

  conversation() {
    return this.panel().getByRole('log', { name: 'Conversation' });
  }

  messageBox() {
    return this.panel().getByLabel('Message', { exact: true });
  }

  async send(text) {
    await this.messageBox().fill(text);
    await this.messageBox().press('Enter');
  }

  /** The open permission prompt that shows the text. */
  prompt(text) {
    const allow = this.panel().getByRole('button', { name: 'Allow', exact: true });
    return this.panel().getByRole('group').filter({ hasText: text, has: allow });
  }

  /** Presses `Allow` or `Deny` in that prompt. */
  async answerPrompt(text, button) {
    await this.prompt(text).getByRole('button', { name: button, exact: true }).click();
  }

  tab(label) {
    return this.page.locator('.tabs-container .tab', { has: this.page.locator('.label-name', labelled(label)) });
  }

  /** The terminal that is on screen. */
  terminal() {
    return this.page.locator('.terminal-wrapper.active .xterm:visible');
  }

  async terminalText() {
    const rows = await this.terminal().locator('.xterm-rows > div').allTextContents();
    return rows
      .map((row) => row.replaceAll('\u00a0', ' ').trimEnd())
      .join('\n')
      .trimEnd();
  }

  terminalShows(text) {
    const literal = new RegExp(escaped(text).replaceAll(' ', '\\s'));
    return this.terminal().locator('.xterm-rows > div', { hasText: literal }).first().waitFor();
  }

  /** Types a message to `claude`. Enter comes apart from it, or it would be taken for part of a paste. */
  async submitInTerminal(text) {
    await this.terminal().locator('textarea').focus();
    await this.page.keyboard.type(text);
    await this.terminalShows(`❯ ${text}`);
    await this.page.keyboard.press('Enter');
  }

  /** The lines of the output channel that are on screen, run together where they wrap. */
  outputText() {
    return this.page.locator('.output-view .view-line').evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => line.textContent.replaceAll('\u00a0', ' '))
        .join(''),
    );
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** The address that the action asks the browser to open. Nothing is opened. */
  async linkOpenedBy(action) {
    const inBrowser = this.page.url().startsWith('http');
    await this.page.evaluate(() => {
      globalThis.askedFor = undefined;
      globalThis.open = (address) => void (globalThis.askedFor = String(address));
    });
    await action();
    // The desktop hands a link to the system, out of a test's reach, so there it is copied instead.
    await this.answerDialog(inBrowser ? 'Open' : 'Copy');
    return inBrowser ? until(() => this.page.evaluate(() => globalThis.askedFor)) : this.clipboard();
  }

  /** Under Playwright every window believes that it has the focus, until it is told otherwise. */
  async setFocused(focused) {
    await this.page.evaluate((value) => {
      document.hasFocus = () => value;
      for (const target of [document, globalThis]) target.dispatchEvent(new Event('visibilitychange'));
    }, focused);
  }

  /** Leaves Restricted Mode. */
  async trustWorkspace() {
    await this.runCommand('Workspaces: Manage Workspace Trust');
    await this.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    const trusted = this.page.getByText('You trust this folder');
    await trusted.waitFor();
    // Escape closes the dialog only while it has the keyboard, which a panel may have taken.
    await this.#retry(async (timeout) => {
      if (await trusted.isVisible()) await trusted.click({ timeout });
      await this.page.keyboard.press('Escape');
      await trusted.waitFor({ state: 'hidden', timeout });
    });
  }

  /** Shows a view of the activity bar. */
  async openView(name = 'Belay') {
    const icon = this.page.locator('.part.activitybar').getByRole('tab', { name });
    if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click();
    await this.sidebar().locator('.title-label', { hasText: name }).waitFor();
  }

  sidebar() {
    return this.page.locator('.part.sidebar');
  }

  welcome() {
    return this.pane('Sessions').locator('.welcome-view-content:visible');
  }

  /** One of the sidebar's views, by its title. */
  pane(title) {
    return this.sidebar().locator('.pane', { has: this.page.locator('.pane-header .title', labelled(title)) });
  }

  treeRow(label, view = 'Sessions') {
    return this.pane(view)
      .locator('[role=treeitem]')
      .filter({ has: this.page.locator('.label-name', labelled(label)) });
  }

  /** Every row of a view, from the top, as `{ label, description, level }`. A status comes without its minutes. */
  treeRows(view = 'Sessions') {
    return this.pane(view)
      .locator('[role=treeitem]')
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => a.dataset.index - b.dataset.index)
          .map((row) => ({
            label: row.querySelector('.label-name')?.textContent,
            description: (row.querySelector('.label-description')?.textContent ?? '').replace(/ \d+ min( ago)?/, ''),
            level: Number(row.ariaLevel),
          })),
      );
  }

  /** The tree as indented lines. */
  async outline() {
    return (await this.treeRows()).map(({ level, label, description }) =>
      `${'  '.repeat(level - 1)}${label} ${description && `(${description})`}`.trimEnd(),
    );
  }

  /** What stands beside a row's label; undefined while there is no such row. */
  async descriptionOf(label, view = 'Sessions') {
    return (await this.treeRows(view)).find((row) => row.label === label)?.description;
  }

  /** Presses one of the buttons that a row shows under the pointer. */
  async pressOnRow(row, name) {
    const button = this.page.getByRole('button', { name, exact: true });
    // A row that moves or is redrawn loses the pointer, at any moment before the click.
    const withoutButton = row.filter({ hasNot: button });
    await this.page.addLocatorHandler(withoutButton, () => row.hover(), { noWaitAfter: true });
    await row.locator(button).click();
    await this.page.removeLocatorHandler(withoutButton);
  }

  /**
   * Rests the pointer on something until its tooltip shows, and gives the tooltip's text. It can take a screenshot,
   * and click a link. A redraw closes a tooltip at any moment, so all of it is done again until it works.
   */
  tooltipOf(target, { screenshot, link } = {}) {
    const tooltip = this.page.locator('.monaco-hover:visible', { hasNotText: 'Loading...' });
    return this.#retry(async (timeout) => {
      await this.page.locator('.part.titlebar').hover({ position: { x: 1, y: 1 }, timeout });
      await tooltip.waitFor({ state: 'hidden', timeout });
      await target.hover({ timeout });
      const text = await tooltip.innerText({ timeout });
      if (screenshot) await this.screenshot(screenshot);
      if (link) await tooltip.getByText(link).click({ timeout });
      return text;
    });
  }

  /** The number on the extension's icon in the activity bar; empty when there is none. */
  async badge() {
    const icon = this.page.locator('.part.activitybar').getByRole('tab', { name: 'Belay' });
    return (await icon.locator('.badge-content:visible').allInnerTexts()).join('');
  }

  /** The entries of a tree row's context menu. */
  async menuOf(label) {
    const entries = await this.#retry(async (timeout) => {
      await this.#openMenu(label, timeout);
      return this.#menuEntries().allInnerTexts();
    });
    await this.page.keyboard.press('Escape');
    return entries;
  }

  /** Chooses an entry in a tree row's context menu. */
  chooseFromMenu(label, entry) {
    return this.#choose(entry, (timeout) => this.#openMenu(label, timeout));
  }

  /** Chooses an entry under "More Actions", beside the tabs. */
  chooseFromTabMenu(entry) {
    return this.#choose(entry, async (timeout) => {
      await this.#closeMenu();
      const actions = this.page.locator('.editor-group-container.active .editor-actions');
      await actions.getByRole('button', { name: 'More Actions' }).click({ timeout });
    });
  }

  /** The status bar item of the extension. */
  statusItem() {
    return this.page.locator('.statusbar-item[id^="belay."]');
  }

  async statusText() {
    return (await this.statusItem().allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim();
  }

  notification(text) {
    return this.page.locator('.notifications-toasts .notification-list-item', { hasText: text });
  }

  /** Every notification that has not been dismissed, also those whose toast has gone. */
  async notifications() {
    const centre = await this.showNotifications();
    const messages = await centre.locator('.notification-list-item-message').allTextContents();
    await centre.locator('[aria-label^="Hide Notifications"]').click();
    return messages;
  }

  /** Opens the notification centre by its bell, which costs far less than the palette, and gives it. */
  async showNotifications() {
    const centre = this.page.locator('.notifications-center.visible');
    if (!(await centre.isVisible())) await this.page.locator('[id="status.notifications"]').click();
    await centre.waitFor();
    return centre;
  }

  async clearNotifications() {
    const centre = await this.showNotifications();
    const button = (await centre.locator('.notification-list-item').count()) ? 'Clear All' : 'Hide';
    await centre.locator(`[aria-label^="${button} Notifications"]`).click();
    await centre.waitFor({ state: 'hidden' });
  }

  /** The modal dialog. */
  dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  async answerDialog(button) {
    await this.dialog().getByRole('button', { name: button, exact: true }).click();
  }

  /** The text of all that a failed step may have been looking for, or that may have been in its way. */
  async describe() {
    const parts = {
      Sidebar: this.sidebar(),
      Tabs: this.page.locator('.tabs-container'),
      'Status bar': this.statusItem(),
      'Quick input': this.quickInput(),
      Menu: this.page.locator('.monaco-menu'),
      Dialog: this.dialog(),
      Notifications: this.page.locator('.notification-list-item'),
      Terminal: this.terminal().locator('.xterm-rows'),
    };
    const texts = await Promise.all(Object.values(parts).map(async (part) => (await part.allInnerTexts()).join('\n')));
    return Object.keys(parts)
      .flatMap((name, index) =>
        texts[index] ? `${name}: ${JSON.stringify(texts[index].replace(/[^\S\n]+/g, ' '))}` : [],
      )
      .join('\n');
  }

  /** Saves `test-results/<name>.png`. */
  async screenshot(name) {
    await this.page.screenshot({ path: join(RESULTS, `${name}.png`) });
  }

  async #restored() {
    // A window shows before all of its parts are made, which a busy machine puts off for seconds. Until then a link,
    // for one, opens without its dialog.
    const started = () => performance.getEntriesByName('code/didCreateWorkbenchContributions/3').length > 0;
    await this.page.waitForFunction(started, undefined, { polling: 100 });
    await this.page.locator('.part.statusbar').waitFor();
  }

  #menuEntries() {
    return this.page.locator('.monaco-menu .action-menu-item .action-label:not(.separator)');
  }

  async #choose(entry, openMenu) {
    await this.#retry(async (timeout) => {
      await openMenu(timeout);
      // A menu ignores clicks in its first moments, but never the keyboard.
      await this.#menuEntries().filter(labelled(entry)).hover({ timeout });
      await this.page.locator('.monaco-menu .action-item.focused .action-label', labelled(entry)).waitFor({ timeout });
    });
    await this.page.keyboard.press('Enter');
  }

  async #closeMenu() {
    if (await this.#menuEntries().count()) await this.page.keyboard.press('Escape');
  }

  async #openMenu(label, timeout) {
    await this.#closeMenu();
    await this.treeRow(label).locator('.label-name').click({ button: 'right', timeout });
    await this.#menuEntries().first().waitFor({ timeout });
  }

  async #retry(attempt) {
    const outcome = () =>
      attempt(ATTEMPT_MS).then(
        (value) => ({ value }),
        (error) => (error.name === 'TimeoutError' ? { error } : Promise.reject(error)),
      );
    return (await until(outcome, ({ error }) => !error)).value;
  }
}
