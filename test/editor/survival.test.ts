// Belay's promise: the same process and the same prompt, whatever happens to the window or the supervisor.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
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

test('a prompt outlives a reload, the editor itself, and the supervisor', async ({ box, editor }) => {
  await editor.open();
  await editor.runClaudeHere();
  await outlivesEditor({ box, editor });
  await outlivesSupervisor({ box, editor });
});

/** A prompt and a draft outlive a reload, and a prompt outlives the editor. */
async function outlivesEditor({ box, editor }) {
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
}

/** A streaming reply and an open prompt outlive the supervisor. */
async function outlivesSupervisor({ box, editor }) {
  const [atKill, afterKill] = [pauseAt(700), pauseAt(1400)];
  const hold = (index) => atKill.before(index) ?? afterKill.before(index);
  box.model.script('Count', say(numberedWords(2000), hold));
  const wordsShown = async () => (await editor.conversation().innerText()).match(/\bw\d+\b/g)?.join(' ');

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
}
