// The side bar, the keys, and the chip that shows what of the editor goes with a message.
import { expect } from 'vitest';
import { bash, say, typedText } from '../../dev/scripted-model.mjs';
import { test } from '../support/editor/fixtures';
import { keyOf } from '../support/editor/keys';
import { button, draft, finished, hasFocus, put, said, seriousViolations, tabBackTo } from '../support/panel/steps';

test('a session lives in the side bar, knows the selection, and is worked by keyboard', async ({ box, editor }) => {
  const path = put(box, 'cart.js', 'const one = 1;\nconst two = 2;\nconst three = 3;\n');
  await editor.open(box.project);
  const { keyboard } = editor.page;
  const press = (name) => keyboard.press(keyOf(name));
  const chip = () => editor.panel().locator('.chip');
  const chipShows = (...labels) => expect.poll(() => chip().allInnerTexts()).toEqual(labels);
  const inFile = () => editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
  const inBox = () => editor.panel().locator('.composer textarea:focus').waitFor();
  const title = () => editor.sidebar().locator('.title-label').textContent();
  const lastHeard = () => typedText(box.model.requests.at(-1).messages.findLast(({ role }) => role === 'user'));
  const openFile = async (name) => {
    await keyboard.press('ControlOrMeta+P');
    await editor.quickInput().getByRole('textbox').fill(name);
    await editor.pick(name);
    await inFile();
  };
  const toBox = async () => {
    await press('focusMessageBox');
    await inBox();
  };
  /** The window hears of the focus a moment after the page has it, and has done so when it answers a later request. */
  const windowHasHeard = () =>
    editor.messageBox().evaluate(
      (textarea) =>
        new Promise((resolve) => {
          const call = crypto.randomUUID();
          crypto.randomUUID = () => (delete crypto.randomUUID, call);
          addEventListener('message', ({ data }) => data.call === call && resolve());
          textarea.dispatchEvent(new Event('input'));
        }),
    );
  const toFile = async () => {
    await inBox();
    await windowHasHeard();
    await press('focusEditor');
    await inFile();
  };
  const send = async (text) => {
    await keyboard.type(text);
    await keyboard.press('Enter');
    await finished(editor, `Answer to ${text}`);
  };
  box.model.fallback = ({ text }) => say(`Answer to ${text.split('\n').at(-1)}`);

  // The empty side bar starts a session in itself, though the setting says tabs.
  await openFile('cart.js');
  await editor.runCommand('Claude: Focus on Claude View');
  const start = editor.panel().getByRole('link', { name: 'Run Claude here' });
  await start.waitFor();
  await editor.screenshot('side-bar/empty');
  await start.press('Enter');
  for (const choice of ['Here in VS Code', 'Ask first']) await editor.pick(choice);
  await inBox();
  await chipShows('cart.js');

  await toFile();
  for (const key of ['ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown']) await keyboard.press(key);
  await chipShows('cart.js:2-3');
  await toBox();

  // After a picker the keyboard is back in the page, and not on the selected code.
  for (const [name, key] of [
    ['Effort', 'Enter'],
    ['Permission mode', 'Escape'],
  ]) {
    await editor
      .panel()
      .getByRole('button', { name: new RegExp(`^${name}`) })
      .click();
    await editor.quickPickLabels();
    await keyboard.press(key);
    await editor.quickInput().waitFor({ state: 'hidden' });
    expect(await editor.page.locator('.editor-instance .monaco-editor.focused').count()).toBe(0);
    await inBox();
  }
  await send('Explain');
  expect(lastHeard()).toContain(`lines 2 to 3 from ${path}:\nconst two = 2;\nconst three = 3;\n`);
  expect(await said(editor)).toEqual([expect.stringMatching(/^Explain\s+cart\.js:2-3$/)]);
  await expect.poll(title).toContain('Explain');

  // A removed chip sends nothing, and comes back with the next selection.
  await tabBackTo(editor, chip());
  await keyboard.press('Delete');
  await chipShows();
  await send('Alone');
  expect(lastHeard()).toBe('Alone');
  await toFile();
  await keyboard.press('Shift+ArrowUp');
  await chipShows('cart.js:2');

  // Code that is added to the draft does not go a second time.
  await press('addSelection');
  await expect.poll(() => draft(editor)).toContain('cart.js:2\n');
  await chipShows();
  await editor.messageBox().fill('Half a thought');
  await toFile();
  await keyboard.press('Escape');
  await chipShows('cart.js');

  // The draft and the chip go along to a tab and back, and through a reload.
  const isAsLeft = async () => {
    await expect.poll(() => draft(editor)).toBe('Half a thought');
    await chipShows('cart.js');
  };
  await editor.runCommand('Belay: Move to Tab');
  await editor.tab('Explain').waitFor();
  await editor.runCommand('View: Close Primary Side Bar');
  await isAsLeft();
  await editor.messageBox().click();
  await toFile();
  await toBox();
  await editor.chooseFromTabMenu('Move to Side Bar');
  await editor.tab('Explain').waitFor({ state: 'detached' });
  await isAsLeft();
  await editor.reload();
  await isAsLeft();

  // Each session has its own draft. A prompt shows in the view's title and badge, and the panel's keys work there.
  box.model.script('Second', bash('touch made.txt'));
  await box.waitFor(await box.start('Second'), 'needs_input');
  await expect.poll(() => editor.statusText()).toContain('1 needs you');
  await press('nextSession');
  await editor.prompt('touch made.txt').waitFor();
  const badge = editor.page
    .locator('.part.activitybar')
    .getByRole('tab', { name: 'Claude' })
    .locator('.badge-content:visible');
  expect([await title(), await draft(editor), await badge.innerText()]).toEqual(['Claude: ● Second', '', '1']);
  for (const theme of ['light', 'high-contrast', 'dark']) {
    await editor.setTheme(theme);
    await editor.panel().locator(`body.vscode-${theme}`).waitFor();
    await editor.screenshot(`side-bar/${theme}`);
    expect.soft(await seriousViolations(editor), theme).toEqual([]);
  }
  await inBox();
  await keyboard.press('ControlOrMeta+Alt+Enter');
  await expect.poll(() => hasFocus(button(editor.panel(), 'Allow'))).toBe(true);
  await keyboard.press('Enter');
  await badge.waitFor({ state: 'hidden' });
  await keyboard.press('ControlOrMeta+F');
  await editor.panel().locator('.find input:focus').waitFor();
  await press('previousSession');
  await isAsLeft();

  await editor.runCommand('View: Move View');
  await editor.pick('Claude');
  await editor.pick('New Secondary Side Bar Entry');
  await editor.page.locator('.part.auxiliarybar .composite.title', { hasText: 'Explain' }).waitFor();
  await isAsLeft();
  await editor.screenshot('side-bar/secondary');
});
