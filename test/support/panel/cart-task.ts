// One task from start to end, with every kind of prompt. Its pictures illustrate the manual.
import { bash, say, think, tool } from '../../../dev/scripted-model.mjs';
import { put } from './steps';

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

/** Gives the path of the file that the task fixes. */
export function scriptCartTask(box) {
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
