// What the panel does together with VS Code itself. What it does alone is in test/panel.
import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { processesOf } from '../../dev/cleanup.mjs';
import { COLOURS, POLICY } from '../../dev/panel/page.mjs';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { bash, say, tool, typedText } from '../../dev/scripted-model.mjs';
import { scriptCartTask } from '../support/panel/cart-task';
import { HUGE_OUTPUT, writeLongConversation } from '../support/panel/long-conversation';
import { closeAllEditors, test } from '../support/panel/shared-editor';
import {
  button,
  card,
  currentMatch,
  draft,
  finished,
  hasFocus,
  lastResult,
  put,
  queueBehind,
  queued,
  said,
  seriousViolations,
  tabBackTo,
  turn,
} from '../support/panel/steps';

test('a whole task is done by keyboard, accessibly in every theme and at 320 px', async ({ box, editor }) => {
  const cart = scriptCartTask(box);
  await editor.runClaudeHere();
  await editor.openView();
  // Away from the icon, whose tooltip would be in the pictures.
  await editor.page.mouse.move(0, 0);
  const panel = editor.panel();
  const { keyboard } = editor.page;
  const press = async (control, key = 'Enter') => {
    await tabBackTo(editor, control);
    await keyboard.press(key);
  };
  const themes = ['dark', 'high-contrast', 'light'];
  const inspect = async (state) => {
    for (const theme of themes) {
      await editor.setTheme(theme);
      await panel.locator(`body.vscode-${theme}`).waitFor();
      if (state === 'edit' && theme === 'dark') await editor.screenshot('panel/task');
      expect.soft(await seriousViolations(editor), `${state} in ${theme}`).toEqual([]);
    }
    // Changing the theme is slow, so the next state begins with the one that is on.
    themes.reverse();
  };

  // The page that test/panel runs has the same policy and colours as this one.
  const policy = await panel.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
  expect(policy.replace(/nonce-[\w-]+/, 'nonce-page').replaceAll(' https://*.vscode-cdn.net', '')).toBe(POLICY);
  const colours = await panel
    .locator('html')
    .evaluate(({ style }) => Object.fromEntries([...style].map((name) => [name, style.getPropertyValue(name)])));
  expect(colours).toMatchObject(COLOURS);

  await editor.send('The cart check fails. Find out why and fix it.');
  await editor.prompt('node check.mjs').waitFor();
  await press(button(panel, 'Always allow'));
  await inspect('command');
  await press(button(panel, 'Allow'));

  await press(card(editor, 'Claude has a question').getByRole('radio').last(), 'ArrowUp');
  await inspect('question');
  await keyboard.press('Enter');

  await button(panel, 'Open in diff editor').waitFor();
  await inspect('edit');

  const size = editor.page.viewportSize();
  const width = () => editor.conversation().evaluate(() => window.innerWidth);
  await editor.runCommand('View: Close Primary Side Bar');
  await expect.poll(width).toBeGreaterThan(1000);
  await editor.page.setViewportSize({ ...size, width: size.width - (await width()) + 320 });
  await expect.poll(width).toBe(320);
  const cutOff = await panel
    .locator('button:visible, input:visible, textarea, .row, .prompt')
    .evaluateAll((all) =>
      all.filter((element) => element.getBoundingClientRect().right > 320).map(({ outerHTML }) => outerHTML),
    );
  expect(cutOff).toEqual([]);
  await editor.answerPrompt('cart.mjs', 'Allow');
  await editor.page.setViewportSize(size);

  await press(button(editor.prompt('node check.mjs'), 'Allow'));
  await finished(editor, 'the check passes');
  expect(box.read(cart)).toContain('Math.round');
  await press(panel.getByRole('button', { name: /node check\.mjs/ }).last());
  await editor.conversation().getByText('1 check passed').waitFor();
  // axe takes a list that scrolls for out of the keyboard's reach, though the arrows scroll it from the box.
  await editor.messageBox().pressSequentially('/comp');
  await expect.poll(() => panel.getByRole('option').first().innerText()).toContain('/compact');
  await inspect('done');
});

test('a proposal is changed in the diff editor, and the changes can be seen and rewound', async ({ box, editor }) => {
  const file_path = put(box, 'src/list.txt', '\ufeffone\r\ntwo\r\nthree\r\n');
  await editor.runClaudeHere();
  const { keyboard } = editor.page;
  const diffEditor = editor.page.locator('.monaco-diff-editor');
  const proposalTab = editor.tab(/Claude's proposal/);
  const typeAtEnd = async (text) => {
    await button(editor.panel(), 'Open in diff editor').click();
    await diffEditor.locator('.editor.modified .view-lines:not(.line-delete) .view-line').first().click();
    await keyboard.press('ControlOrMeta+End');
    await keyboard.type(text);
    await editor.panel().getByText('Includes your changes').waitFor();
  };

  // An edit that the user adds to, without saving, and across a reload.
  const edit = tool('Edit', { file_path, old_string: 'two', new_string: '2' });
  box.model.script('edit it', tool('Read', { file_path }), edit, say('Edited.'));
  await editor.send('edit it');
  await button(editor.panel(), 'Open in diff editor').waitFor();
  expect(await editor.prompt('list.txt').locator('.removed, .added').allTextContents()).toEqual(['2−two', '2+2']);
  await typeAtEnd('four\n');
  await keyboard.press('ControlOrMeta+s');
  await editor.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  await editor.reload();
  await editor.prompt('four').waitFor();
  await typeAtEnd('five\n');
  await editor.answerPrompt('five', 'Allow');
  await finished(editor, 'Edited.');
  expect(box.read(file_path)).toBe('\ufeffone\r\n2\r\nthree\r\nfour\r\nfive\r\n');
  await editor.panel().getByText('You changed this proposal').waitFor();
  await editor
    .panel()
    .getByRole('button', { name: /^Edit .*list\.txt$/ })
    .click();
  await editor.panel().getByText('This is what Claude proposed').waitFor();
  await proposalTab.waitFor({ state: 'detached' });

  // A write keeps the file's line endings, and is allowed by a key in the diff editor, where Deny would ask.
  const write = (content) => [tool('Read', { file_path }), tool('Write', { file_path, content })];
  box.model.script('write it', ...write('a\nb\n'), say('Written.'));
  await editor.send('write it');
  await typeAtEnd('c');
  await editor.page.getByRole('button', { name: 'Deny Proposal' }).click();
  await editor.answerDialog('Cancel');
  await editor.page.getByRole('button', { name: 'Allow Proposal', disabled: false }).waitFor();
  await diffEditor.locator('.editor.modified .view-lines:not(.line-delete) .view-line').first().click();
  await keyboard.press('ControlOrMeta+Alt+Enter');
  await finished(editor, 'Written.');
  expect(box.read(file_path)).toBe('\ufeffa\r\nb\r\nc');

  // A proposal that the user undoes altogether writes nothing, and is no error.
  const longer = tool('Edit', { file_path, old_string: 'c', new_string: 'cd' });
  box.model.script('undo it', tool('Read', { file_path }), longer, say('Left alone.'));
  await editor.send('undo it');
  await button(editor.panel(), 'Open in diff editor').click();
  await diffEditor.locator('.editor.modified .view-lines:not(.line-delete) .view-line').first().click();
  await keyboard.press('ControlOrMeta+End');
  await keyboard.press('Backspace');
  await editor.prompt('You have undone all of it').waitFor();
  await editor.screenshot('panel/undone');
  await editor.page.getByRole('button', { name: 'Allow Proposal' }).dblclick();
  await finished(editor, 'Left alone.');
  expect(lastResult(box)).toContain('undid this whole change');
  expect([box.read(file_path), await editor.notifications()]).toEqual(['\ufeffa\r\nb\r\nc', []]);

  // A file that changes under an open prompt is noticed, and nothing is written.
  box.model.script('again', ...write('x\n'), say('Understood.'));
  await editor.send('again');
  await button(editor.panel(), 'Open in diff editor').waitFor();
  put(box, 'src/list.txt', 'mine\r\n');
  await editor.answerPrompt('list.txt', 'Allow');
  await editor.prompt('has changed since this was proposed').getByText('mine').waitFor();
  await editor.answerPrompt('list.txt', 'Deny');
  await finished(editor, 'Understood.');
  expect(box.read(file_path)).toBe('mine\r\n');

  await editor.runCommand('Belay: Review Changes');
  expect(await editor.quickPickLabels()).toEqual(['list.txt']);
  await editor.pick('list.txt');
  await editor.tab(/changes in this session/).waitFor();
  await diffEditor.getByText('three').first().waitFor();
  await diffEditor.getByText('mine').first().waitFor();

  await button(editor.panel(), 'Rewind files to before this message').first().press('Enter');
  await editor.dialog().getByText(join('src', 'list.txt')).waitFor();
  expect(box.read(file_path)).toBe('mine\r\n');
  await button(editor.dialog(), 'Rewind').click();
  await expect.poll(() => box.read(file_path)).toBe('\ufeffone\r\ntwo\r\nthree\r\n');

  // A message that Claude read in mid-turn has no checkpoint, and a file that has become a link is skipped.
  const [kept, linked] = ['kept', 'linked'].map((name) => join(box.project, name));
  box.model.script(
    'make two',
    [kept, linked].map((path) => tool('Write', { file_path: path, content: 'new' })),
  );
  await editor.send('make two');
  await editor.prompt('kept').waitFor();
  await editor.send('by the way');
  await queued(editor).waitFor();
  for (const name of ['kept', 'linked']) await editor.answerPrompt(name, 'Allow');
  await finished(editor, /You said:.*by the way/s);
  rmSync(linked);
  symlinkSync(file_path, linked);
  await button(editor.panel(), 'Rewind files to before this message').last().press('Enter');
  await editor.dialog().getByText('to before your earlier message “make two”').waitFor();
  await editor.screenshot('panel/rewind-queued');
  await button(editor.dialog(), 'Rewind').click();
  await editor.notification('Rewound 1 of 2 files. Not rewound: linked.').waitFor();
  expect(box.read(kept)).toBe('');
});

test("a subagent's edit of a long line with curly quotes shows who asks, and what is then written", async ({
  box,
  editor,
}) => {
  const padding = 'and so on '.repeat(2000);
  const prose = put(box, 'prose.txt', `${padding}she said “it’s old” ${padding}`);
  const requote = { file_path: prose, old_string: `"it's old"`, new_string: `"it's 'new'" ("yes")` };
  const agent = { description: 'Job A', prompt: 'requote', subagent_type: 'general-purpose', run_in_background: false };
  box.model.script('requote', tool('Read', { file_path: prose }), tool('Edit', requote));
  box.model.script('delegate', tool('Agent', agent), say('Delegated.'));
  await editor.runClaudeHere();
  await editor.send('delegate');
  const added = editor.prompt('Asked by the agent “Job A”').locator('.added', { hasText: 'unchanged characters' });
  await added.getByText('‘new’” (“yes”)', { exact: false }).waitFor();
  expect(await seriousViolations(editor)).toEqual([]);
  await editor.page.keyboard.press('ControlOrMeta+Alt+Enter');
  await expect.poll(() => hasFocus(button(editor.panel(), 'Allow'))).toBe(true);
  await editor.page.keyboard.press('Enter');
  await finished(editor, 'Delegated.');
  expect(box.read(prose)).toBe(`${padding}she said “it’s ‘new’” (“yes”) ${padding}`);
});

test('path:line opens the file there, and its selection and its problem come back as text', async ({ box, editor }) => {
  put(box, 'src/parser.json', '{\n  "a": 1\n  "b": 2\n}\n');
  await editor.runClaudeHere();
  const { keyboard } = editor.page;

  // VS Code takes the Undo key from a webview, and passes it back as a command.
  await editor.messageBox().pressSequentially('@pars');
  await editor.panel().getByRole('option', { name: 'parser.json' }).waitFor();
  await keyboard.press('Tab');
  await expect.poll(() => draft(editor)).toBe('@src/parser.json ');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => draft(editor)).toBe('@pars');

  await turn(editor, 'see parser.json:3');
  const followLink = async () => {
    await editor.conversation().getByRole('link', { name: 'parser.json:3' }).last().click();
    await editor.page.locator('.statusbar-item', { hasText: 'Ln 3, Col 1' }).waitFor();
  };
  await followLink();
  await editor.page.locator('.squiggly-error').waitFor();
  await editor.page.locator('.view-line').getByText('"b"').click();
  // VS Code looks for fixes by itself a moment after the cursor moves, which would cancel the key's search.
  await editor.page.locator('.monaco-editor [class*="lightbulb"], .monaco-editor [class*="light-bulb"]').waitFor();
  await keyboard.press('ControlOrMeta+.');
  await editor.page.locator('.action-widget').getByText('Add Problem to Claude').waitFor();
  await keyboard.press('Enter');
  await expect
    .poll(() => draft(editor))
    .toBe('Error from json at src/parser.json:3: Expected comma\n```json\n  "b": 2\n```\n');

  await editor.messageBox().fill('');
  await followLink();
  await keyboard.press('Shift+ArrowDown');
  await keyboard.press('Shift+ArrowDown');
  await editor.runCommand('Belay: Add Selection to Claude');
  await expect.poll(() => draft(editor)).toBe('src/parser.json:3-4\n```json\n  "b": 2\n}\n```\n');
});

test('work is stopped from the panel, and the model and the mode outlast a stop', async ({ box, editor }) => {
  await editor.runClaudeHere();
  const panel = editor.panel();

  await queueBehind(editor, box, 'slow', 'q1', 'q2');
  await button(queued(editor).last(), 'Withdraw').click();
  await expect.poll(() => draft(editor)).toBe('q2');
  await editor.page.keyboard.press('Escape');
  await expect.poll(() => draft(editor)).toBe('q1\n\nq2');
  await finished(editor, 'Interrupted.');

  await button(panel, 'Model: Opus').click();
  await editor.quickPickItem(/^Opus/).getByText('current').waitFor();
  await editor.pick(/^Haiku/);
  await panel.getByRole('button', { name: /^Model: Haiku/ }).waitFor();
  await button(panel, 'Permission mode: Ask first').click();
  await editor.pick('Accept edits');
  await button(panel, 'Permission mode: Accept edits').waitFor();
  const [{ id }] = await box.json('ls');
  await box.belay('stop', id);
  await button(panel, 'Resume').waitFor();
  await turn(editor, 'back');
  expect(box.model.requests.at(-1).model).toContain('haiku');
  await button(panel, 'Permission mode: Accept edits').waitFor();
  await panel.getByRole('button', { name: /^Model: Haiku/ }).waitFor();
  await expect.poll(() => panel.getByRole('meter').getAttribute('aria-valuetext')).toMatch(/^[\d,]+ of [\d,]+ tokens$/);

  box.model.script('serve', bash('sleep 600', { run_in_background: true, description: 'Dev server' }), say('Serving.'));
  await editor.send('serve');
  await button(panel, 'Stop Dev server').waitFor();
  await editor.conversation().getByText('Serving.').waitFor();
  await button(panel, 'Stop Dev server').click();
  await button(panel, 'Stop Dev server').waitFor({ state: 'detached' });
});

test('a conversation begun outside Belay is resumed, forked, renamed and exported', async ({ box, editor }) => {
  for (const text of ['an older chat', 'about $(zap) parsers']) {
    const run = promisify(execFile)(PINNED_CLAUDE, ['-p', text], { cwd: box.project, env: box.env });
    run.child.stdin.end();
    await run;
  }
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor
    .quickPickItem('an older chat')
    .getByText(/now|ago/)
    .waitFor();
  expect(await editor.quickPickLabels()).toEqual(['about $(zap) parsers', 'an older chat']);
  await editor.pick('an older chat');
  await editor.conversation().getByText('You said: an older chat').waitFor();
  await turn(editor, 'go on');
  const asked = () => box.model.requests.at(-1).messages.map(typedText).filter(Boolean);
  expect(asked()).toEqual(['an older chat', 'go on']);

  await editor.runCommand('Belay: Fork Conversation');
  await editor.tab('an older chat (fork)').waitFor();
  await expect.poll(() => editor.page.locator('iframe.webview.ready').count()).toBe(2);
  await editor.conversation().getByText('You said: go on').waitFor();
  await turn(editor, 'only in the fork');
  expect(asked()).toEqual(['an older chat', 'go on', 'only in the fork']);
  expect(await said(editor)).toEqual(['an older chat', 'go on', 'only in the fork']);

  // Picking a conversation that has a session opens that session.
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor.pick('an older chat');
  await expect.poll(() => said(editor)).toEqual(['an older chat', 'go on']);
  expect(await box.json('ls')).toHaveLength(2);

  await editor.chooseFromTabMenu('Rename…');
  await editor.answer('Renamed');
  await editor.tab('Renamed').waitFor();

  await editor.runCommand('Belay: Export to Markdown');
  const lines = editor.page.locator('.editor-instance .view-line');
  await expect
    .poll(async () => (await lines.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim())
    .toBe('# Renamed ## You an older chat ## Claude You said: an older chat ## You go on ## Claude You said: go on');
  await editor.runCommand('View: Revert and Close Editor');
});

test('Find has its key, and a huge result goes whole to the clipboard or an editor', async ({ box, editor }) => {
  writeLongConversation(box);
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor.pick('question 0.');
  const panel = editor.panel();
  await editor.conversation().getByText('answer 449.').waitFor();
  await editor.messageBox().press('ControlOrMeta+f');
  const find = panel.getByRole('textbox', { name: 'Find' });
  await find.fill('answer 120.');
  await panel.getByText('Enter searches earlier turns').waitFor();
  await find.press('Enter');
  await expect.poll(() => currentMatch(editor)).toBe('answer 120.');

  await find.fill('THE NEEDLE');
  const output = panel.locator('.output', { hasText: 'the needle' });
  await button(output, 'Copy').press('Enter');
  await expect.poll(async () => (await editor.clipboard()) === HUGE_OUTPUT).toBe(true);
  await output.getByRole('button', { name: /Open all in an editor/ }).click();
  await editor.tab('Bash output').waitFor();
});

test('what is unsent outlasts its tab, and the extension host', async ({ box, editor }) => {
  // The page counts the window's silence in the ticks of an interval, which the test can then give it sooner.
  await editor.page.addInitScript(() => {
    const { setInterval } = window;
    window.setInterval = (tick, ...rest) => setInterval((window.tick = tick), ...rest);
  });
  const folder = box.makeFolder('other');
  const id = await box.create({ folder });
  const panel = editor.panel();
  const open = async () => {
    await editor.runCommand('Belay: Open');
    await editor.pick(/./);
    await editor.messageBox().waitFor();
  };
  const reopen = () => closeAllEditors(editor).then(open);
  await open();

  // A session that was never sent anything would go with its tab, were it not for the draft.
  await panel.getByRole('heading', { name: /What should Claude do/ }).waitFor();
  await editor.messageBox().fill('ask me');
  await reopen();
  await expect.poll(() => draft(editor)).toBe('ask me');

  const options = ['SQLite', 'Postgres'].map((label) => ({ label, description: '' }));
  const questions = [{ question: 'Which database?', header: 'Choice', multiSelect: true, options }];
  box.model.script('ask me', tool('AskUserQuestion', { questions }), say('Noted.'));
  await editor.messageBox().press('Enter');
  const form = card(editor, 'Claude has a question');
  await form.getByRole('checkbox', { name: 'Postgres' }).check();
  await form.getByRole('textbox').fill('and Redis');
  await reopen();
  await expect.poll(() => form.getByRole('textbox').inputValue()).toBe('and Redis');
  await button(form, 'Submit').click();
  await finished(editor, 'Noted.');
  expect(lastResult(box)).toContain('Postgres, and Redis');
  expect(await draft(editor)).toBe('');

  // A message fails, since the session is stopped and its folder is missing. It waits for Retry from here on.
  await box.belay('stop', id);
  await button(panel, 'Resume').waitFor();
  rmSync(folder, { recursive: true });
  await editor.send('do not lose me');
  const failed = panel.getByRole('article', { name: 'Not sent' });
  await failed.getByText('does not exist').waitFor();
  mkdirSync(folder);
  await button(panel, 'Resume').click();
  await panel.getByText('Claude: Idle').waitFor();
  await reopen();
  await failed.waitFor();

  // VS Code starts another extension host, and leaves the page without one.
  const findHosts = () => processesOf(box.root).filter(({ text }) => text.includes('--type=extensionHost'));
  const hosts = findHosts();
  expect(hosts).toHaveLength(1);
  await editor.messageBox().fill('into the void');
  process.kill(hosts[0].pid, 'SIGKILL');
  await editor.messageBox().press('Enter');
  await editor.messageBox().fill('written meanwhile');
  // A reload restores the tab only once Belay has started again, in the new host.
  await expect.poll(() => findHosts().some(({ pid }) => pid !== hosts[0].pid)).toBe(true);
  await expect.poll(() => editor.statusText()).toContain('1 idle');
  const tick = () => editor.conversation().evaluate(() => window.tick());
  await expect.poll(() => tick().then(() => panel.getByText('This panel has lost its connection').count())).toBe(1);
  await panel.getByRole('article', { name: 'Waiting for the connection' }).waitFor();

  await editor.reload();
  await finished(editor, 'You said: into the void');
  await button(failed, 'Retry').click();
  await finished(editor, 'You said: do not lose me');
  const messages = await editor.conversation().getByRole('article').allInnerTexts();
  expect(messages).toEqual(['ask me', 'into the void', 'do not lose me']);
  expect(await draft(editor)).toBe('written meanwhile');
});
