// The parts of editing, forking and slash commands that need a window.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { ForgetSession, RenameSession } from '../../src/protocol/sessions';
import { test } from '../support/editor/fixtures';
import { command } from '../support/panel/slash-commands';
import { button, card, finished, said } from '../support/panel/steps';
import { makeRepository } from '../support/repository';
import { bash } from '../../dev/scripted-model.mjs';

test('an edit rewinds files once the user agrees, a fork gets a tab, and commands reach the workbench', async ({
  box,
  editor,
}) => {
  writeFileSync(join(box.project, 'colour.txt'), 'white\n');
  makeRepository(box);
  box.model.script('Make it red', bash('echo red > colour.txt'));
  const id = await box.create({ name: 'Paint', args: ['--allowedTools=Bash'] });
  const work = box.turn(id, 'Hello').then(() => box.turn(id, 'Make it red'));
  await editor.open(box.project);
  await work;
  await editor.openView();
  await editor.treeRow('Paint').click();
  const form = card(editor, 'Edit of a past message');
  const write = async (action, text) => {
    await button(editor.conversation(), action).last().click();
    await form.getByLabel('Edited text').fill(text);
  };

  await finished(editor, 'Done.');
  await write('Edit this message', 'Make it blue');
  await button(form, 'Send and Rewind Files').click();
  await editor.dialog().getByText('The conversation goes back too').waitFor();
  await editor.answerDialog('Cancel');
  await button(form, 'Send and Rewind Files').click();
  await editor.dialog().waitFor();
  expect([box.read('colour.txt'), box.heard()]).toEqual(['red\n', ['Hello', 'Make it red']]);
  await editor.answerDialog('Rewind');
  await finished(editor, 'You said: Make it blue');
  expect([box.read('colour.txt'), await said(editor)]).toEqual(['white\n', ['Hello', 'Make it blue']]);

  await write('Fork at this message', 'Make it green');
  await editor.page.keyboard.press('Enter');
  await editor.tab('Paint (fork)').waitFor();
  await finished(editor, 'You said: Make it green');
  expect(await said(editor)).toEqual(['Hello', 'Make it green']);
  expect((await box.said(id)).at(-1)).toBe('assistant: You said: Make it blue');

  await button(editor.conversation(), 'Fork after this reply').first().click();
  await editor.tab('Paint (fork) (fork)').waitFor();
  await expect.poll(() => said(editor)).toEqual(['Hello']);

  // The slash commands that need the workbench. test/panel has the rest.
  const past = await box.start('remember the lexer');
  await box.waitFor(past, 'idle');
  await box.call(RenameSession, { id: past, name: 'Parser work' });
  await box.stop(past);
  await box.call(ForgetSession, { id: past });
  await command(editor, '/resume parser');
  await editor.conversation().getByText('You said: remember the lexer').waitFor();
  await command(editor, '/theme');
  await button(editor.panel(), 'Continue in Terminal').click();
  await editor.dialog().getByRole('button', { name: 'Trust' }).click();
  await editor.terminalShows('❯ /theme');
  await editor.page.keyboard.press('Enter');
  await editor.terminalShows('Dark mode');
});
