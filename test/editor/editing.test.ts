// Going on from a past message, in the parts that need a window: the dialog about files, and a fork's tab.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { button, card, finished, said } from '../support/panel/steps';
import { makeRepository } from '../support/repository';
import { bash } from '../../dev/scripted-model.mjs';

test('an edit takes the files back only once the user agrees, and a fork opens in a tab of its own', async ({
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
});
