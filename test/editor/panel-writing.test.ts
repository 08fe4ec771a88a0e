import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { pauseAt, say, typedText } from '../../dev/scripted-model.mjs';
import { button, finished, lastBlocks, log, picture, put, seriousViolations, turn } from './panel-steps';

const said = (editor) => log(editor).getByRole('article', { name: 'You' }).allInnerTexts();

test('the message box completes, recalls, queues and takes images and selections', async ({ box, editor }) => {
  put(box, 'src/parser.json', '{\n  "a": 1\n  "b": 2\n}\n');
  await editor.open();
  await editor.runClaudeHere();
  const { keyboard } = editor.page;
  const panel = editor.panel();
  const input = editor.messageBox();
  const draft = () => input.inputValue();
  await editor.screenshot('panel/welcome');

  // Enter that ends a composition sends nothing.
  await input.click();
  const devtools = await editor.page.context().newCDPSession(editor.page);
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', code: 'Enter' });
  await devtools.send('Input.insertText', { text: '日本' });
  expect(await draft()).toBe('日本');
  await keyboard.press('Shift+Enter');
  await keyboard.type('read @pars');
  await panel.getByRole('option', { name: 'parser.json' }).waitFor();
  await editor.screenshot('panel/mention');
  await keyboard.press('Tab');
  await expect.poll(draft).toBe('日本\nread @src/parser.json ');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(draft).toBe('日本\nread @pars');

  // Enter on a list that is a key behind waits for the next one, and does not send half a word.
  await keyboard.press('ControlOrMeta+End');
  await keyboard.type('e');
  await panel.getByRole('option', { name: 'parser.json' }).waitFor();
  const supervisor = await box.json('status');
  process.kill(supervisor.pid, 'SIGSTOP');
  await keyboard.type('r\n');
  process.kill(supervisor.pid, 'SIGCONT');
  await expect.poll(draft).toBe('日本\nread @src/parser.json ');
  await keyboard.press('Enter');
  await finished(editor, 'You said:');
  expect(await said(editor)).toEqual(['日本\nread @src/parser.json']);

  await turn(editor, 'second');
  await keyboard.press('ArrowUp');
  expect(await draft()).toBe('second');
  await keyboard.press('ArrowUp');
  expect(await draft()).toContain('日本');

  // One image is pasted and one dropped; the model gets both.
  await input.fill('look');
  const data = picture().toString('base64');
  await input.evaluate((element, base64) => {
    const transfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], 'a.png', { type: 'image/png' }));
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData: transfer, bubbles: true }));
    transfer.items.add(new File(['text'], 'notes.pdf', { type: 'application/pdf' }));
    transfer.items.add(new File(['text'], 'broken.png', { type: 'image/png' }));
    element.dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true }));
  }, data);
  await panel.getByText(/notes\.pdf is not a PNG.*broken\.png is damaged/).waitFor();
  await button(panel, 'Remove image 2').waitFor();
  await editor.screenshot('panel/images');
  await input.press('Enter');
  await finished(editor, 'You said: look');
  expect(lastBlocks(box, 'image').map(({ source }) => source.data)).toEqual([data, data]);
  expect(
    await log(editor)
      .getByAltText('Image 2')
      .evaluate((image) => image.naturalWidth),
  ).toBe(96);

  // Queued messages are withdrawn, or come back with an interrupt.
  const queued = panel.getByRole('article', { name: 'Queued' });
  const queueDuring = async (name, ...texts) => {
    const hold = pauseAt(2);
    box.model.script(name, say('Working on it now', hold.before));
    await editor.send(name);
    await hold.reached;
    for (const text of texts) await editor.send(text);
    await expect.poll(() => queued.getByText('Withdraw').count()).toBe(texts.length);
    return hold;
  };
  await queueDuring('slow', 'q1', 'q2', 'q3');
  await editor.screenshot('panel/queued');
  expect(await seriousViolations(editor)).toEqual([]);
  await button(queued.last(), 'Withdraw').click();
  await expect.poll(draft).toBe('q3');
  await keyboard.press('Escape');
  await expect.poll(draft).toBe('q1\n\nq2\n\nq3');
  await finished(editor, 'Interrupted.');

  // Two that `claude` merges show once each.
  (await queueDuring('slower', 'm1', 'm2')).release();
  await finished(editor, /You said: m1\s*m2/);
  expect((await said(editor)).slice(-4)).toEqual(['slow', 'slower', 'm1', 'm2']);

  // The model and the mode outlast a stop, after which a message resumes the session.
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
  await editor.screenshot('panel/stopped');
  await turn(editor, 'back');
  expect(box.model.requests.at(-1).model).toContain('haiku');
  await button(panel, 'Permission mode: Accept edits').waitFor();
  await panel.getByRole('button', { name: /^Model: Haiku/ }).waitFor();
  expect((await said(editor)).join(' ').match(/\bm\d/g)).toEqual(['m1', 'm2']);
  expect(await panel.getByRole('meter').getAttribute('aria-valuetext')).toMatch(/^[\d,]+ of [\d,]+ tokens$/);

  // A command is completed, and the cost goes on across it.
  const cost = async () => Number((await panel.locator('.cost').innerText()).slice(1));
  const before = await cost();
  await input.pressSequentially('/cle');
  await panel.getByRole('option', { name: '/clear', selected: true }).waitFor();
  await editor.screenshot('panel/commands');
  await keyboard.press('Enter');
  await keyboard.press('Enter');
  await finished(editor, 'The context was cleared');
  box.model.script('fresh', say('A new start.'));
  await turn(editor, 'fresh', 'A new start.');
  expect(before).toBeGreaterThan(0);
  expect(await cost()).toBeGreaterThanOrEqual(before);

  // `path:line` finds the file, opens it there, and its selection and its problem come back as text.
  await turn(editor, 'see parser.json:3');
  await log(editor).getByRole('link', { name: 'parser.json:3' }).last().click();
  await editor.page.locator('.statusbar-item', { hasText: 'Ln 3, Col 1' }).waitFor();
  await keyboard.press('Shift+ArrowDown');
  await keyboard.press('Shift+ArrowDown');
  await editor.runCommand('Belay: Add Selection to Claude');
  await expect.poll(draft).toBe('src/parser.json:3-4\n```json\n  "b": 2\n}\n```\n');
  await input.fill('');
  await editor.page.locator('.squiggly-error').waitFor();
  await editor.page.locator('.view-line').getByText('"b"').click();
  await keyboard.press('ControlOrMeta+.');
  await editor.page.locator('.action-widget').getByText('Add Problem to Claude').waitFor();
  await keyboard.press('Enter');
  await expect.poll(draft).toBe('Error from json at src/parser.json:3: Expected comma\n```json\n  "b": 2\n```\n');
});

test('a conversation begun outside Belay is resumed, forked, renamed and exported', async ({ box, editor }) => {
  for (const text of ['an older chat', 'about $(zap) parsers']) {
    const run = promisify(execFile)(PINNED_CLAUDE, ['-p', text], { cwd: box.project, env: box.env });
    run.child.stdin.end();
    await run;
  }
  await editor.open();
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor
    .quickPickItem('an older chat')
    .getByText(/now|ago/)
    .waitFor();
  expect(await editor.quickPickLabels()).toEqual(['about $(zap) parsers', 'an older chat']);
  await editor.screenshot('panel/history');
  await editor.pick('an older chat');
  await log(editor).getByText('You said: an older chat').waitFor();
  await turn(editor, 'go on');
  const asked = () => box.model.requests.at(-1).messages.map(typedText).filter(Boolean);
  expect(asked()).toEqual(['an older chat', 'go on']);

  await editor.runCommand('Belay: Fork Conversation');
  await editor.tab('an older chat (fork)').waitFor();
  await expect.poll(() => editor.page.locator('iframe.webview.ready').count()).toBe(2);
  await log(editor).getByText('You said: go on').waitFor();
  await turn(editor, 'only in the fork');
  expect(asked()).toEqual(['an older chat', 'go on', 'only in the fork']);
  expect(await said(editor)).toEqual(['an older chat', 'go on', 'only in the fork']);

  // Picking a conversation that has a session opens that session.
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor.pick('an older chat');
  await expect.poll(() => said(editor)).toEqual(['an older chat', 'go on']);
  expect(await box.json('ls')).toHaveLength(2);

  await editor.page.locator('.editor-actions').getByRole('button', { name: 'More Actions' }).click();
  await editor.page.getByRole('menuitem', { name: 'Rename…' }).hover();
  await editor.page.keyboard.press('Enter');
  await editor.answer('Renamed');
  await editor.tab('Renamed').waitFor();

  await editor.runCommand('Belay: Export to Markdown');
  const lines = editor.page.locator('.editor-instance .view-line');
  await expect
    .poll(async () => (await lines.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim())
    .toBe('# Renamed ## You an older chat ## Claude You said: an older chat ## You go on ## Claude You said: go on');
});
