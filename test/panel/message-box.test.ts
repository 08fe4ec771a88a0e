import { mkdirSync, rmSync } from 'node:fs';
import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { say } from '../../dev/scripted-model.mjs';
import { test } from '../support/panel/fixtures';
import {
  button,
  draft,
  finished,
  lastBlocks,
  put,
  queueBehind,
  queued,
  said,
  seriousViolations,
  turn,
} from '../support/panel/steps';

test('Enter sends neither half a composition nor half a mention, and Up recalls what was sent', async ({
  box,
  panel,
}) => {
  put(box, 'src/parser.json', '{}');
  await panel.open();
  const { page } = panel;
  const { keyboard } = page;
  const suggestion = page.getByRole('option', { name: 'parser.json' });

  await panel.messageBox().click();
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
  await devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', code: 'Enter' });
  await devtools.send('Input.insertText', { text: '日本' });
  expect(await draft(panel)).toBe('日本');
  await keyboard.press('Shift+Enter');
  await keyboard.type('read @pars');
  await suggestion.waitFor();
  await keyboard.press('Tab');
  await expect.poll(() => draft(panel)).toBe('日本\nread @src/parser.json ');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => draft(panel)).toBe('日本\nread @pars');

  // Enter on a list that is a key behind waits for the next list.
  await keyboard.press('ControlOrMeta+End');
  await keyboard.type('e');
  await suggestion.waitFor();
  const answerAgain = panel.fallSilent();
  await keyboard.type('r\n');
  answerAgain();
  await expect.poll(() => draft(panel)).toBe('日本\nread @src/parser.json ');
  await keyboard.press('Enter');
  await finished(panel, 'You said:');
  expect(await said(panel)).toEqual(['日本\nread @src/parser.json']);

  await turn(panel, 'second');
  await keyboard.press('ArrowUp');
  expect(await draft(panel)).toBe('second');
  await keyboard.press('ArrowUp');
  expect(await draft(panel)).toContain('日本');
});

test('a pasted and a dropped image reach the model, and other files are refused', async ({ box, panel }) => {
  const png = new PNG({ width: 96, height: 64 });
  png.data.forEach((_, i) => (png.data[i] = [(i / 4) % 96, 120, 60 + i / 160, 255][i % 4]));
  const data = PNG.sync.write(png).toString('base64');
  await panel.open();
  const input = panel.messageBox();
  await input.fill('look');
  await input.evaluate((element, base64) => {
    const transfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    transfer.items.add(new File([bytes], 'a.png', { type: 'image/png' }));
    element.dispatchEvent(new ClipboardEvent('paste', { clipboardData: transfer, bubbles: true }));
    transfer.items.add(new File(['text'], 'notes.pdf', { type: 'application/pdf' }));
    transfer.items.add(new File(['text'], 'broken.png', { type: 'image/png' }));
    element.dispatchEvent(new DragEvent('drop', { dataTransfer: transfer, bubbles: true }));
  }, data);
  await panel.page.getByText(/notes\.pdf is not a PNG.*broken\.png is damaged/).waitFor();
  await button(panel.page, 'Remove image 2').waitFor();
  await input.press('Enter');
  await finished(panel, 'You said: look');
  expect(lastBlocks(box, 'image').map(({ source }) => source.data)).toEqual([data, data]);
  const shown = panel.conversation().getByAltText('Image 2');
  expect(await shown.evaluate((image) => image.naturalWidth)).toBe(96);
});

test('queued messages come back when withdrawn or interrupted, and show once when merged', async ({ box, panel }) => {
  await panel.open();
  await queueBehind(panel, box, 'slow', 'q1', 'q2', 'q3');
  expect(await seriousViolations(panel)).toEqual([]);
  await button(queued(panel).last(), 'Withdraw').click();
  await expect.poll(() => draft(panel)).toBe('q3');
  await panel.page.keyboard.press('Escape');
  await expect.poll(() => draft(panel)).toBe('q1\n\nq2\n\nq3');
  await finished(panel, 'Interrupted.');

  (await queueBehind(panel, box, 'slower', 'm1', 'm2')).release();
  await finished(panel, /You said: m1\s*m2/);
  expect(await said(panel)).toEqual(['slow', 'slower', 'm1', 'm2']);

  // After a stop they are read from the transcript, where they are one record.
  await box.belay('stop', panel.id);
  await button(panel.page, 'Resume').waitFor();
  await turn(panel, 'back');
  expect((await said(panel)).join(' ').match(/\bm\d/g)).toEqual(['m1', 'm2']);
});

test('a command is completed, and the cost goes on across /clear', async ({ box, panel }) => {
  await panel.open();
  const { page } = panel;
  const cost = async () => Number((await page.locator('.cost').innerText()).slice(1));
  // The scripted turns all cost the same, so a cost that started again would be lower.
  await turn(panel, 'first');
  await turn(panel, 'second');
  const before = await cost();
  await panel.messageBox().pressSequentially('/cle');
  await page.getByRole('option', { name: '/clear', selected: true }).waitFor();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');
  await finished(panel, 'The context was cleared');
  box.model.script('fresh', say('A new start.'));
  await turn(panel, 'fresh', 'A new start.');
  expect(before).toBeGreaterThan(0);
  expect(await cost()).toBeGreaterThanOrEqual(before);
});

test('being signed out offers Sign In, and a message that cannot be sent waits for Retry', async ({ box, panel }) => {
  const folder = box.makeFolder('other');
  const { stdout } = await box.run(['new', folder], { env: { ANTHROPIC_AUTH_TOKEN: '' } });
  await panel.open({ id: stdout.trim() });
  await panel.send('hello');
  await button(panel.conversation(), 'Sign In').waitFor();

  await box.belay('stop', panel.id);
  await button(panel.page, 'Resume').waitFor();
  rmSync(folder, { recursive: true });
  await panel.send('do not lose me');
  const unsent = panel.page.getByRole('article', { name: 'Not sent' });
  await unsent.getByText('does not exist').waitFor();
  await panel.reload();
  mkdirSync(folder);
  await button(unsent, 'Retry').click();
  await finished(panel, /You said:.*do not lose me/s);
  expect(await panel.conversation().getByRole('article').allInnerTexts()).toEqual(['hello', 'do not lose me']);
});
