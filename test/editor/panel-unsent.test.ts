import { expect } from 'vitest';
import { processesOf } from '../../dev/cleanup.mjs';
import { test } from '../support/editor/fixtures';
import { say, tool } from '../../dev/scripted-model.mjs';
import { button, card, finished, lastResult, log } from './panel-steps';

test('what is unsent outlasts its tab, and the extension host', async ({ box, editor }) => {
  await editor.open();
  await editor.runClaudeHere();
  const panel = editor.panel();
  const draft = () => editor.messageBox().inputValue();
  const reopen = async () => {
    await editor.runCommand('View: Close All Editors');
    await editor.page.locator('iframe.webview').waitFor({ state: 'detached' });
    await editor.runCommand('Belay: Open');
    await editor.pick(/./);
    await editor.messageBox().waitFor();
  };

  // A session that was never sent anything would go with its tab, were it not for the draft.
  await editor
    .panel()
    .getByRole('heading', { name: /What should Claude do/ })
    .waitFor();
  await editor.messageBox().fill('ask me');
  await reopen();
  await expect.poll(draft).toBe('ask me');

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
  expect(await draft()).toBe('');

  // VS Code starts another extension host, and leaves the page without one.
  const hosts = processesOf(box.root).filter(({ text }) => text.includes('--type=extensionHost'));
  expect(hosts).toHaveLength(1);
  await editor.messageBox().fill('into the void');
  process.kill(hosts[0].pid, 'SIGKILL');
  await editor.messageBox().press('Enter');
  await editor.messageBox().fill('written meanwhile');
  await panel.getByText('This tab has lost its connection').waitFor();
  await panel.getByRole('article', { name: 'Waiting for the connection' }).waitFor();
  await editor.screenshot('panel/disconnected');

  await editor.reload();
  await finished(editor, 'You said: into the void');
  expect(await log(editor).getByRole('article').allInnerTexts()).toEqual(['ask me', 'into the void']);
  expect(await draft()).toBe('written meanwhile');
});
