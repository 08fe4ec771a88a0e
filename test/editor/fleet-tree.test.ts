// What the tree knows about many sessions: worktrees, memory, cost and strangers.
import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isRunning } from '../../dev/cleanup.mjs';
import { test } from '../support/editor/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { tool } from '../../dev/scripted-model.mjs';

test('a worktree, memory and cost, an external claude, and Stop All', async ({ box, editor }) => {
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], [...author, 'commit', '--allow-empty', '-m', 'Start']])
    execFileSync('git', [...args, '--quiet'], { cwd: box.project, env: box.env });
  const name = '**Lead** [x](command:y)';
  await box.waitFor(await box.start(name), 'idle');
  await editor.open(box.project, { settings: { 'belay.notify.finished': false } });
  await editor.openView();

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
  await expect.poll(() => editor.descriptionOf('Apart')).toBe('Idle · worktree');
  expect([box.read(join(cwd, 'work.txt')), box.read('work.txt')]).toEqual(['precious', '']);

  const usageOf = async (label) => {
    const text = await (await editor.tooltipOf(editor.treeRow(label))).innerText();
    const [, memory, unit, cost] = /([\d.]+) ([MG])iB of memory · \$([\d.]+) spent/.exec(text) ?? expect.fail(text);
    return { text, memory: memory * (unit === 'G' ? 1024 : 1), cost: Number(cost) };
  };
  const session = await usageOf(name);
  await editor.screenshot('fleet-tooltip');
  expect(session.text).toContain(`${name}\nDirect Session`);
  const project = await usageOf('my projé');
  expect(project.text).toContain('2 sessions, 2 running');
  expect([project.memory > session.memory, project.cost > session.cost]).toEqual([true, true]);

  const stream = ['-p', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
  const foreign = spawn(PINNED_CLAUDE, stream, { cwd: box.project, env: box.env });
  const descriptions = async () => (await editor.treeRows()).slice(1).map(({ description }) => description);
  await expect.poll(descriptions).toEqual(['Idle · worktree', 'Finished', 'External · Idle']);
  await editor.screenshot('fleet-external');

  await editor.runCommand('Belay: Stop All Sessions');
  await editor.dialog().getByText('Stop 2 sessions?').waitFor();
  await editor.answerDialog('Stop All');
  await expect.poll(descriptions).toEqual(['Stopped · worktree', 'Stopped', 'External · Idle']);
  expect(isRunning(foreign.pid)).toBe(true);

  await editor.chooseFromMenu('Apart', 'Forget');
  await editor.notification('not committed').waitFor();
  expect(box.read(join(cwd, 'work.txt'))).toBe('precious');
});
