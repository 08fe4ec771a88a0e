// What the tree and the inbox know about many sessions: collisions, worktrees, memory, cost and strangers.
import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isRunning } from '../../dev/cleanup.mjs';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { makeRepository } from '../support/repository';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { bash, tool } from '../../dev/scripted-model.mjs';

const INBOX = 'Needs you';
const QUIET = { settings: { 'belay.notify.needsInput': false, 'belay.notify.finished': false } };

test('the inbox and the tree show what matters about many sessions', async ({ box, editor }) => {
  makeRepository(box);
  await editor.open(box.project, { ...QUIET, theme: 'light' });
  await editor.openView();
  await inboxRows({ box, editor });
  await startAfresh({ box, editor });
  await treeRows({ box, editor });
});

/** Allow is only on a row that shows all that it allows, and a collision is named. */
async function inboxRows({ box, editor }) {
  const commands = [
    'touch notes.txt',
    'npm run build',
    'touch WWWWWWWW',
    'touch WWWWWWWWWWWWWWWWWW',
    'touch 岩岩岩岩岩岩岩岩岩岩岩岩岩岩岩岩',
    'touch harmless.txt; rm -r build',
  ];
  for (const [index, command] of commands.entries()) box.model.script(`Run ${index}`, bash(command));
  const id = await box.belay('new');

  const offered = [];
  for (const [index, command] of commands.entries()) {
    await box.belay('send', id, `Run ${index}`);
    const row = editor.treeRow(`$ ${command}`, INBOX);
    await row.hover();
    await row.getByRole('button', { name: 'Deny' }).waitFor();
    const hidden = await row.locator('.label-name').evaluate((label) => {
      const room = label.closest('.monaco-icon-label-container').getBoundingClientRect();
      // An ellipsis takes the place of the last characters.
      return label.getBoundingClientRect().right + 13 - room.right;
    });
    if (await row.getByRole('button', { name: 'Allow' }).count()) {
      offered.push(command);
      expect(hidden, command).toBeLessThanOrEqual(0);
    }
    await editor.pressOnRow(row, 'Deny');
    await box.waitFor(id, 'idle');
  }
  expect(offered).toEqual(commands.slice(0, 3));

  const file_path = join(box.project, 'shared.txt');
  writeFileSync(file_path, 'start');
  for (const content of ['First', 'Second'])
    box.model.script(content, tool('Read', { file_path }), tool('Write', { file_path, content }));
  const first = await box.start('First', '--permission-mode', 'acceptEdits');
  await box.waitFor(first, 'idle');
  await box.start('Second');
  await expect
    .poll(() => editor.descriptionOf('Write shared.txt', INBOX))
    .toMatch(/^Also edited by “First” · .* · Second/);
  await editor.treeRow('Write shared.txt', INBOX).locator('.label-name').click();
  await editor.prompt('Also edited by First').waitFor();
  await editor.screenshot('inbox-collision');
}

/** A worktree, memory and cost, an external claude, and Stop All. */
async function treeRows({ box, editor }) {
  const name = '**Lead** [x](command:y)';
  await box.waitFor(await box.start(name), 'idle');

  await editor.runCommand('Belay: Run Claude here');
  await editor.quickPickItem('In a new git worktree…').waitFor();
  await editor.screenshot('fleet-worktree-choice');
  await editor.pick('In a new git worktree…');
  await editor.quickInput().getByPlaceholder('a new worktree of my projé').waitFor();
  await editor.pick('Here in VS Code');
  await editor.pick('Accept edits');
  await editor.messageBox().waitFor();
  const { cwd } = (await box.json('ls'))[1];
  box.model.script('Apart', tool('Write', { file_path: join(cwd, 'work.txt'), content: 'precious' }));
  await editor.send('Apart');
  await expect.poll(() => editor.descriptionOf('Apart')).toBe('Idle · worktree · Done.');
  expect([box.read(join(cwd, 'work.txt')), box.read('work.txt')]).toEqual(['precious', '']);

  // The tree looks for strangers every few seconds, which pass while the tooltips are read.
  const stream = ['-p', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
  const foreign = spawn(PINNED_CLAUDE, stream, { cwd: box.project, env: box.env });

  const usageOf = async (label, screenshot) => {
    const text = await editor.tooltipOf(editor.treeRow(label), { screenshot });
    const [, memory, unit, cost] = /([\d.]+) ([MG])iB of memory · \$([\d.]+) spent/.exec(text) ?? expect.fail(text);
    return { text, memory: memory * (unit === 'G' ? 1024 : 1), cost: Number(cost) };
  };
  const session = await usageOf(/^\*\*Lead/, 'fleet-tooltip');
  expect(session.text).toContain(`${name}\nDirect Session`);
  const project = await usageOf('my projé');
  expect(project.text).toContain('2 sessions, 2 running');
  expect([project.memory > session.memory, project.cost > session.cost]).toEqual([true, true]);

  const descriptions = async () => (await editor.treeRows()).slice(1).map(({ description }) => description);
  await expect
    .poll(descriptions)
    .toEqual(['Idle · worktree · Done.', `Finished · You said: ${name}`, 'External · Idle']);
  await editor.screenshot('fleet-external');

  await editor.runCommand('Belay: Stop All Sessions');
  await editor.dialog().getByText('Stop 2 sessions?').waitFor();
  await editor.answerDialog('Stop All');
  await expect
    .poll(descriptions)
    .toEqual(['Stopped · worktree · Done.', `Stopped · You said: ${name}`, 'External · Idle']);
  expect(isRunning(foreign.pid)).toBe(true);

  await editor.chooseFromMenu('Apart', 'Forget');
  await editor.notification('not committed').waitFor();
  expect(box.read(join(cwd, 'work.txt'))).toBe('precious');
}
