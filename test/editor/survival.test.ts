// Belay's promise: the same process and the same prompt, whatever happens to the window or the supervisor.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Home } from '../../src/system/state/home';
import { listSegments } from '../../src/system/state/run-files';
import { parseFrames } from '../../src/protocol/frames';
import { test } from '../support/editor/fixtures';
import { bash, numberedWords, pauseAt, say } from '../../dev/scripted-model.mjs';

/** Has Claude ask to make the file, and gives the session with that prompt open. */
async function askToMake(file, { box, editor }) {
  box.model.script(`Make ${file}`, bash(`touch ${file}`), say(`Finished with ${file}`));
  await editor.send(`Make ${file}`);
  await editor.prompt(`touch ${file}`).waitFor();
  const [{ id }] = await box.json('ls');
  return box.waitFor(id, 'needs_input');
}

/** Allows that prompt, which must still be the same one in the same process. */
async function allowAsBefore(file, before, { box, editor }) {
  await editor.prompt(`touch ${file}`).waitFor();
  expect(await box.session(before.id)).toMatchObject({ pid: before.pid, prompts: before.prompts });
  expect(existsSync(join(box.project, file))).toBe(false);

  await editor.answerPrompt(`touch ${file}`, 'Allow');
  await editor.conversation().getByText(`Finished with ${file}`).waitFor();
  expect(existsSync(join(box.project, file))).toBe(true);
  expect((await box.waitFor(before.id, 'idle')).pid).toBe(before.pid);
}

/** The answers to prompts that were written to `claude`, which itself would ignore a second one. */
function answersSent(box, { id, runId }) {
  return listSegments(new Home(box.belayHome).runFolder(id, runId))
    .flatMap(({ path }) => parseFrames(readFileSync(path, 'utf8')))
    .filter(({ kind }) => kind === 'in')
    .map(({ data }) => JSON.parse(data))
    .filter(({ type }) => type === 'control_response')
    .map(({ response }) => response.response.behavior);
}

test('a prompt outlives a reload, and then the editor itself', async ({ box, editor }) => {
  await editor.open();
  await editor.runClaudeHere();

  const first = await askToMake('one.txt', { box, editor });
  await editor.messageBox().fill('Not sent yet');
  await editor.reload();
  await allowAsBefore('one.txt', first, { box, editor });
  expect(await editor.messageBox().inputValue()).toBe('Not sent yet');

  const second = await askToMake('two.txt', { box, editor });
  await editor.quit();
  await editor.start();
  await allowAsBefore('two.txt', second, { box, editor });
  expect(second.pid).toBe(first.pid);
  expect(await editor.conversation().getByText('Finished with one.txt').count()).toBe(1);
});

test('a streaming reply and an open prompt outlive the supervisor', async ({ box, editor }) => {
  const [atKill, afterKill] = [pauseAt(700), pauseAt(1400)];
  const hold = (index) => atKill.before(index) ?? afterKill.before(index);
  box.model.script('Count', say(numberedWords(2000), hold));
  const wordsShown = async () => (await editor.conversation().innerText()).match(/\bw\d+\b/g)?.join(' ');
  await editor.open();
  await editor.runClaudeHere();

  await editor.send('Count');
  await expect.poll(wordsShown).toBe(numberedWords(700));
  const [{ id, pid }] = await box.json('ls');
  await box.killSupervisor();
  atKill.release();
  // No `belay` command runs before this holds, so it is the window that brings a supervisor back.
  await expect.poll(wordsShown).toBe(numberedWords(1400));
  afterKill.release();
  await box.waitFor(id, 'idle');
  await expect.poll(wordsShown).toBe(numberedWords(2000));

  const asking = await askToMake('three.txt', { box, editor });
  await box.killSupervisor();
  await allowAsBefore('three.txt', asking, { box, editor });
  expect(asking.pid).toBe(pid);
  expect(await wordsShown()).toBe(numberedWords(2000));
});

test('two windows answer one prompt at once, and claude gets one answer', async ({ box, editor }) => {
  await editor.open();
  await editor.runClaudeHere();
  const session = await askToMake('four.txt', { box, editor });
  const other = await editor.openWindow();
  await other.openView();
  await other.treeRow('Make four.txt').click();
  await other.prompt('touch four.txt').waitFor();

  // While the supervisor is frozen, neither window can learn of the other's answer.
  const supervisor = await box.json('status');
  process.kill(supervisor.pid, 'SIGSTOP');
  await editor.answerPrompt('touch four.txt', 'Allow');
  await other.answerPrompt('touch four.txt', 'Deny');
  process.kill(supervisor.pid, 'SIGCONT');

  for (const window of [editor, other]) {
    await window.conversation().getByText('Finished with four.txt').waitFor();
    await window.prompt('touch four.txt').waitFor({ state: 'detached' });
  }
  expect(answersSent(box, session)).toEqual([existsSync(join(box.project, 'four.txt')) ? 'allow' : 'deny']);
});
