import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { ListChangedFiles, ListConversations } from '../../src/protocol/history';
import { test } from '../support/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

async function chatOutsideBelay(box, cwd, ...args) {
  const id = randomUUID();
  const run = promisify(execFile)(PINNED_CLAUDE, ['-p', '--session-id', id, ...args], { cwd, env: box.env });
  run.child.stdin.end();
  await run;
  return id;
}

test("a folder's conversations are listed by title, newest first, and no other folder's", async ({ box }) => {
  const client = await box.connect();
  const titles = async (folder) => (await client.call(ListConversations, { folder })).map(({ title }) => title);
  expect(await titles(box.project)).toEqual([]);

  const first = await chatOutsideBelay(box, box.project, 'the first\nquestion');
  appendFileSync(box.transcriptPath(first), 'null\n{"type":"user","torn');
  await chatOutsideBelay(box, box.project, '--name', 'Named by hand', 'the second');
  writeFileSync(box.transcriptPath(randomUUID()), '');
  const lookalike = box.makeFolder('my-proj_');
  await chatOutsideBelay(box, lookalike, 'next door');
  const deep = box.makeFolder(join('d'.repeat(120), 'e'.repeat(120)));
  await chatOutsideBelay(box, deep, 'far down');
  const link = join(box.root, 'link');
  symlinkSync(box.project, link, 'junction');

  expect(await titles(link)).toEqual(['Named by hand', 'the first question']);
  expect(await titles(lookalike)).toEqual(['next door']);
  expect(await titles(deep)).toEqual(['far down']);
  await expect(titles(join(box.root, 'gone'))).rejects.toThrow('gone');
});

test("a session's changed files come with their first content, across turns and /clear", async ({ box }) => {
  const path = (name) => join(box.project, name);
  const large = `start\r\n${'filler\r\n'.repeat(20_000)}`;
  const originals = { 'large.txt': large, 'undone.txt': 'start', 'removed.txt': 'start' };
  for (const [name, text] of Object.entries(originals)) writeFileSync(path(name), text);
  const edit = (name, old_string, new_string) => [
    tool('Read', { file_path: path(name), limit: 1 }),
    tool('Edit', { file_path: path(name), old_string, new_string }),
  ];
  box.model.script('one', ...Object.keys(originals).flatMap((name) => edit(name, 'start', 'middle')));
  box.model.script('two', ...edit('undone.txt', 'middle', 'start'), ...edit('large.txt', 'middle', 'later'));
  box.model.script(
    'three',
    ...edit('large.txt', 'later', 'end'),
    tool('Write', { file_path: path('new.txt'), content: '' }),
  );

  const id = await box.belay('new', '--permission-mode', 'acceptEdits');
  for (const text of ['one', 'two', '/clear', 'three']) await box.turn(id, text);
  rmSync(path('removed.txt'));
  expect(box.read('large.txt')).toMatch(/^end/);

  const client = await box.connect();
  const files = await until(
    () => client.call(ListChangedFiles, { id }),
    (listed) => listed.some(({ change }) => change === 'added'),
  );
  expect(files.map((file) => [basename(file.path), file.change, file.original && box.read(file.original)])).toEqual([
    ['large.txt', 'modified', large],
    ['new.txt', 'added', null],
    ['removed.txt', 'deleted', 'start'],
  ]);
});
