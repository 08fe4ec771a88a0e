// One task from start to end, checked for accessibility wherever it waits. Its pictures illustrate the manual.
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { bash, say, think, tool } from '../../dev/scripted-model.mjs';
import { button, card, finished, log, put, read, seriousViolations, tabBackTo } from './panel-steps';

const CART = `export function total(items, discount = 0) {
  let sum = 0;
  for (const { price, quantity } of items) {
    sum += price * quantity;
  }
  return sum - sum * discount;
}
`;
const CHECK = `import { total } from './src/cart.mjs';

const actual = total([{ price: 19.99, quantity: 3 }], 0.1);
console.log(actual === 53.97 ? '1 check passed' : 'Expected 53.97, got ' + actual);
process.exitCode = actual === 53.97 ? 0 : 1;
`;
const FINDING = `The check fails because src/cart.mjs:6 never rounds, so a discount leaves fractions of a cent:

\`\`\`js
total([{ price: 19.99, quantity: 3 }], 0.1); // 53.973, not 53.97
\`\`\``;
const SUMMARY = `Totals are now rounded to whole cents, and the check passes.

| Cart | Before | After |
| - | -: | -: |
| 3 × 19.99, 10% off | 53.973 | **53.97** |`;

function scriptTask(box) {
  const file_path = put(box, 'src/cart.mjs', CART);
  put(box, 'check.mjs', CHECK);
  const create = (subject) => tool('TaskCreate', { subject, description: subject });
  const mark = (taskId, status) => tool('TaskUpdate', { taskId, status });
  const check = bash('node check.mjs', { description: 'Run the cart check' });
  const options = [
    { label: 'Nearest cent', description: 'What most shops do' },
    { label: 'Always down', description: 'Never charges more' },
  ];
  box.model.script(
    'Find out why and fix it.',
    [think('I should see the failure before I change anything.'), check],
    tool('Read', { file_path }),
    tool('AskUserQuestion', {
      questions: [{ question: 'How should totals round?', header: 'Rounding', multiSelect: false, options }],
    }),
    [say(FINDING), ...['Find the cause', 'Round the total to whole cents', 'Run the check again'].map(create)],
    [mark('1', 'completed'), mark('2', 'in_progress')],
    tool('Edit', {
      file_path,
      old_string: '  return sum - sum * discount;',
      new_string: '  const cents = Math.round(sum * (1 - discount) * 100);\n  return cents / 100;',
    }),
    check,
    [mark('2', 'completed'), mark('3', 'completed')],
    say(SUMMARY),
  );
  return file_path;
}

test('a whole task is done by keyboard, accessibly in every theme and at 320 px', async ({ box, editor }) => {
  box.project = box.makeFolder('shop');
  const cart = scriptTask(box);
  await editor.open(box.project, { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' } });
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
  const inspect = async (state) => {
    for (const theme of ['light', 'high-contrast', 'dark']) {
      await editor.setTheme(theme);
      await panel.locator(`body.vscode-${theme}`).waitFor();
      await editor.screenshot(`panel/task-${state}-${theme}`);
      expect.soft(await seriousViolations(editor), `${state} in ${theme}`).toEqual([]);
    }
  };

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
  const width = () => log(editor).evaluate(() => window.innerWidth);
  await editor.runCommand('View: Close Primary Side Bar');
  await expect.poll(width).toBeGreaterThan(1000);
  await editor.page.setViewportSize({ ...size, width: size.width - (await width()) + 320 });
  await expect.poll(width).toBe(320);
  await editor.screenshot('panel/task-narrow');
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
  expect(read(cart)).toContain('Math.round');
  await press(panel.getByRole('button', { name: /node check\.mjs/ }).last());
  await log(editor).getByText('1 check passed').waitFor();
  await editor.messageBox().pressSequentially('/co');
  await panel.getByRole('option').first().waitFor();
  await inspect('done');
});
