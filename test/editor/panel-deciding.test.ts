import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { bash, pauseAt, say, tool } from '../../dev/scripted-model.mjs';
import {
  button,
  card,
  finished,
  hasFocus,
  lastResult,
  put,
  read,
  seriousViolations,
  tabBackTo,
  writePlan,
} from './panel-steps';

test('prompts show what they would do, and are answered as the user decides', async ({ box, editor }) => {
  await editor.open();
  await editor.runClaudeHere();
  const { keyboard } = editor.page;

  // A prompt that arrives while the user types takes neither the focus nor a key.
  const hold = pauseAt(0);
  box.model.script('touch it', [say('Touching.', hold.before), bash('touch made\u202etxt.exe')], say('Left alone.'));
  await editor.send('touch it');
  await hold.reached;
  await keyboard.type('still ');
  hold.release();
  await editor.prompt('touch made<U+202E>txt.exe').waitFor();
  await keyboard.type('typing y a 1 ');
  expect(await editor.messageBox().inputValue()).toBe('still typing y a 1 ');
  expect((await box.json('ls'))[0].prompts).toHaveLength(1);
  await editor.screenshot('panel/command');

  // It is denied with a reason by keyboard alone, and the keyboard comes back.
  await tabBackTo(editor, editor.panel().getByLabel('Reason for denying'));
  await keyboard.type('that name is odd\n');
  await finished(editor, 'Left alone.');
  expect(lastResult(box)).toContain('that name is odd');
  expect(await hasFocus(editor.messageBox())).toBe(true);

  // "Always allow" saves the rule that it names, where it says.
  box.model.script('twice', bash('git init -q one'), bash('git init -q one'), say('Ran twice.'));
  await editor.send('twice');
  await button(editor.prompt('git init'), 'Always allow').click();
  const offer = editor.panel().getByRole('button', { name: /Always allow Bash\(.*\.claude\/settings\.local\.json/ });
  const [rule] = /Bash\(.*\)/.exec(await offer.innerText());
  await editor.screenshot('panel/always-allow');
  await offer.click();
  await finished(editor, 'Ran twice.');
  expect(JSON.parse(read(join(box.project, '.claude/settings.local.json'))).permissions.allow).toEqual([rule]);
  expect(existsSync(join(box.project, 'one/.git'))).toBe(true);

  // A form of questions, by keyboard; then one that is dismissed.
  const ask = (question, multiSelect, ...labels) => ({
    question,
    header: 'Choice',
    multiSelect,
    options: labels.map((label) => ({ label, description: `Go with ${label}` })),
  });
  const questions = [
    ask('Which database?', false, 'SQLite', 'Postgres'),
    ask('Which systems?', true, 'Linux', 'macOS', 'Windows'),
    ask('Which name?', false, 'Ada', 'Bo'),
  ];
  box.model.script('ask me', tool('AskUserQuestion', { questions }), say('Noted.'));
  await editor.send('ask me');
  const form = card(editor, 'Claude has questions');
  expect(await button(form, 'Submit').isDisabled()).toBe(true);
  await form.getByRole('radio', { name: 'SQLite' }).press('ArrowDown');
  await form.getByRole('checkbox', { name: 'Linux' }).press('Space');
  await form.getByRole('checkbox', { name: 'Windows' }).press('Space');
  await form.getByLabel('Your own answer to: Which name?').fill('Zoë');
  await editor.screenshot('panel/questions');
  await keyboard.press('Enter');
  await finished(editor, 'Noted.');
  expect(lastResult(box)).toMatch(/database\?\W+Postgres.*systems\?\W+Linux, Windows.*name\?\W+Zoë/);
  await editor.panel().getByText('Postgres · Linux, Windows · Zoë').waitFor();

  box.model.script('ask again', tool('AskUserQuestion', { questions: questions.slice(0, 1) }), say('Never mind.'));
  await editor.send('ask again');
  await button(card(editor, 'Claude has a question'), 'Dismiss').click();
  await finished(editor, 'Never mind.');
  expect(lastResult(box)).toContain('dismissed the question');

  // A plan is sent back, then approved into a mode.
  await button(editor.panel(), 'Permission mode: Ask first').click();
  await editor.pick('Plan');
  await button(editor.panel(), 'Permission mode: Plan').waitFor();
  const exit = tool('ExitPlanMode', {});
  const planned = join(box.project, 'planned.txt');
  box.model.script(
    'plan it',
    writePlan('# First idea\n\n1. Add `planned.txt`\n2. Stop there'),
    exit,
    writePlan(`# Second idea\n\n- [x] Think\n${'- [ ] Add `planned.txt`\n'.repeat(60)}`),
    exit,
  );
  // What follows the approval is a reply to the comment that goes with it.
  const build = [tool('Write', { file_path: planned, content: 'as planned' }), say('Built.')];
  box.model.fallback = ({ step }) => build[step];
  await editor.send('plan it');
  const plan = card(editor, 'Go ahead with this plan?');
  await plan.getByRole('heading', { name: 'First idea' }).waitFor();
  await editor.screenshot('panel/plan');
  expect(await seriousViolations(editor)).toEqual([]);
  await plan.getByLabel('Comments on the plan').fill('add a test');
  await button(plan, 'Send back').click();
  await plan.getByRole('heading', { name: 'Second idea' }).waitFor();
  expect(JSON.stringify(box.model.requests.at(-1))).toContain('add a test');

  // One that is taller than the view is shown from its start, and a comment goes with its approval.
  await button(editor.panel(), 'Claude needs your input').waitFor();
  expect(await plan.evaluate((element) => element.getBoundingClientRect().top)).toBeGreaterThan(0);
  expect(await plan.getByRole('img', { name: 'To do' }).count()).toBe(60);
  await editor.screenshot('panel/long-plan');
  await keyboard.press('ControlOrMeta+Alt+Enter');
  await expect.poll(() => hasFocus(plan.getByLabel('Comments on the plan'))).toBe(true);
  await keyboard.type('but skip step 3');
  const asked = box.model.requests.length;
  await button(plan, 'Approve and accept edits').click();
  await finished(editor, 'Built.');
  expect(JSON.stringify(box.model.requests[asked])).toContain('but skip step 3');
  await button(editor.panel(), 'Permission mode: Accept edits').waitFor();
  expect(read(planned)).toBe('as planned');

  // The view follows again when such a prompt is answered elsewhere.
  box.model.script('long one', bash(`git init -q two${' \\\n'.repeat(80)}&& git gc`), say('Not run.\n\n'.repeat(40)));
  await editor.send('long one');
  await button(editor.panel(), 'Claude needs your input').waitFor();
  await box.belay('deny', (await box.json('ls'))[0].id);
  await finished(editor, 'Not run.');
  await editor.panel().locator('.jump').waitFor({ state: 'detached' });

  await editor.runCommand('Belay: Show Changed Files');
  expect(await editor.quickPickLabels()).toEqual(['planned.txt']);
});

test('a proposal is changed in the diff editor, and the changes can be seen and rewound', async ({ box, editor }) => {
  const file_path = put(box, 'src/list.txt', '\ufeffone\r\ntwo\r\nthree\r\n');
  await editor.open(box.project, { settings: { 'files.autoSave': 'off' } });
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
  await editor.screenshot('panel/diff-editor');
  await keyboard.press('ControlOrMeta+s');
  await editor.page.locator('.tab.dirty').waitFor({ state: 'detached' });
  await editor.reload();
  await editor.prompt('four').waitFor();
  await typeAtEnd('five\n');
  await editor.answerPrompt('five', 'Allow');
  await finished(editor, 'Edited.');
  expect(read(file_path)).toBe('\ufeffone\r\n2\r\nthree\r\nfour\r\nfive\r\n');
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
  await diffEditor.locator('.editor.modified .view-lines:not(.line-delete) .view-line').first().click();
  await keyboard.press('ControlOrMeta+Alt+Enter');
  await finished(editor, 'Written.');
  expect(read(file_path)).toBe('\ufeffa\r\nb\r\nc');

  // A file that changes under an open prompt is noticed, and nothing is written.
  box.model.script('again', ...write('x\n'), say('Understood.'));
  await editor.send('again');
  await button(editor.panel(), 'Open in diff editor').waitFor();
  put(box, 'src/list.txt', 'mine\r\n');
  await editor.answerPrompt('list.txt', 'Allow');
  await editor.prompt('has changed since this was proposed').getByText('mine').waitFor();
  await editor.screenshot('panel/changed-meanwhile');
  await editor.answerPrompt('list.txt', 'Deny');
  await finished(editor, 'Understood.');
  expect(read(file_path)).toBe('mine\r\n');

  await editor.runCommand('Belay: Show Changed Files');
  expect(await editor.quickPickLabels()).toEqual(['list.txt']);
  await editor.pick('list.txt');
  await editor.tab(/changes in this session/).waitFor();
  await diffEditor.getByText('three').first().waitFor();
  await diffEditor.getByText('mine').first().waitFor();

  await button(editor.panel(), 'Rewind files to before this message').first().press('Enter');
  await editor.dialog().getByText(join('src', 'list.txt')).waitFor();
  await editor.screenshot('panel/rewind');
  expect(read(file_path)).toBe('mine\r\n');
  await button(editor.dialog(), 'Rewind').click();
  await expect.poll(() => read(file_path)).toBe('\ufeffone\r\ntwo\r\nthree\r\n');

  // A subagent's edit of a very long line with curly quotes shows who asks, and just what `claude` then writes.
  const padding = 'and so on '.repeat(2000);
  const prose = put(box, 'prose.txt', `${padding}she said “it’s old” ${padding}`);
  const requote = { file_path: prose, old_string: `"it's old"`, new_string: `"it's 'new'" ("yes")` };
  const agent = { description: 'Job A', prompt: 'requote', subagent_type: 'general-purpose', run_in_background: false };
  box.model.script('requote', tool('Read', { file_path: prose }), tool('Edit', requote));
  box.model.script('delegate', tool('Agent', agent), say('Delegated.'));
  await editor.send('delegate');
  const added = editor.prompt('Asked by the agent “Job A”').locator('.added', { hasText: 'unchanged characters' });
  await added.getByText('‘new’” (“yes”)', { exact: false }).waitFor();
  await editor.screenshot('panel/long-line');
  expect(await seriousViolations(editor)).toEqual([]);
  await keyboard.press('ControlOrMeta+Alt+Enter');
  await expect.poll(() => hasFocus(button(editor.panel(), 'Allow'))).toBe(true);
  await keyboard.press('Enter');
  await finished(editor, 'Delegated.');
  expect(read(prose)).toBe(`${padding}she said “it’s ‘new’” (“yes”) ${padding}`);
});
