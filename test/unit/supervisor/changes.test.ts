// What a session has changed, by git's account.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { ListChanges, ReadPatch, ReadVersion, UndoChanges } from '../../../src/protocol/changes';
import { MAX_UNTRACKED_BYTES, MAX_UNTRACKED_FILES } from '../../../src/protocol/limits';
import { ForgetSession, StopSession } from '../../../src/protocol/sessions';
import { test } from './support/checkout';

const ODD = '-odd "náme"\t*\\\n.txt';
const filesOf = async (machine, id) => (await machine.call(ListChanges, { id })).files;

async function undo(machine, scope) {
  const { token } = await machine.call(UndoChanges, scope);
  return machine.call(UndoChanges, { ...scope, token });
}

function changeEveryWay(repo) {
  renameSync(repo.path('a.txt'), repo.path('moved.txt'));
  chmodSync(repo.path('b.txt'), 0o755);
  repo.write('deep/er/picture.bin', Buffer.from([0, 1, 2, 255]));
  repo.write(ODD, 'odd\r\n');
  writeFileSync(Buffer.concat([Buffer.from(repo.path('caf')), Buffer.from([0xe9])]), 'latin\n');
  symlinkSync('b.txt', repo.path('link'));
  rmSync(repo.path('gone'));
  repo.write('gone/now a folder', 'inside\n');
}

test('every kind of change is listed, makes a patch that applies, and can be taken back', async ({ machine, repo }) => {
  repo.write('gone', 'one\ntwo\n');
  repo.commit();
  const id = await machine.create();
  await repo.turn(id, changeEveryWay);
  expect(await filesOf(machine, id)).toMatchObject([
    { path: ODD, status: 'added', added: 1 },
    { path: 'b.txt', status: 'modified', modes: ['100644', '100755'] },
    { path: 'caf\ufffd', status: 'added' },
    { path: 'deep/er/picture.bin', binary: true, added: 0, removed: 0 },
    { path: 'gone', status: 'deleted', removed: 2 },
    { path: 'gone/now a folder', status: 'added' },
    { path: 'link', status: 'added' },
    { path: 'moved.txt', status: 'renamed', from: 'a.txt' },
  ]);
  expect((await machine.session(id)).changes).toEqual({ files: 8, added: 4, removed: 2 });
  const [status, patch] = [repo.git('status', '--short'), Buffer.from(await machine.call(ReadPatch, { id }), 'base64')];

  await undo(machine, { id });
  expect([repo.git('status', '--short'), existsSync(repo.path('deep'))]).toEqual(['', false]);
  expect((await machine.session(id)).changes).toBeNull();
  execFileSync('git', ['apply'], { cwd: repo.root, env: machine.env, input: patch, stdio: 'pipe' });
  expect(repo.git('status', '--short')).toBe(status);
});

test("what the user changed before and between turns is not the session's, even in one file", async ({
  machine,
  repo,
}) => {
  repo.replace('a.txt', 'line 1', 'before');
  repo.write('staged.txt', 'mine\n');
  repo.git('add', 'staged.txt');
  const index = readFileSync(repo.path('.git/index'));
  const id = await machine.create();
  await repo.turn(id, () => repo.replace('a.txt', 'line 10', 'first turn'));
  repo.replace('a.txt', 'line 15', 'between');
  repo.replace('b.txt', 'line 1', 'between');
  await repo.turn(id, () => repo.replace('a.txt', 'line 20', 'second turn'));
  repo.replace('a.txt', 'line 5', 'after');

  expect(await repo.changes(id)).toEqual(['modified a.txt +2 -2']);
  expect(await repo.changes(id, 2)).toEqual(['modified a.txt +1 -1']);
  expect(await undo(machine, { id, path: 'a.txt' })).toMatchObject({ overwrites: [] });
  expect(repo.read('a.txt').match(/^(?!line|a\.txt).+/gm)).toEqual(['before', 'after', 'between']);
  expect(readFileSync(repo.path('.git/index'))).toEqual(index);
});

test("lines that both have changed are marked, and an undo says that the user's edit goes too", async ({
  machine,
  repo,
}) => {
  const id = await machine.create();
  await repo.turn(id, () => repo.replace('a.txt', 'line 10', 'theirs'));
  repo.replace('a.txt', 'theirs', 'mine');
  const { token, overwrites } = await machine.call(UndoChanges, { id });
  expect(overwrites).toEqual(['a.txt']);
  await repo.turn(id, () => repo.replace('a.txt', 'line 20', 'more'));
  expect(await filesOf(machine, id)).toMatchObject([{ doubt: expect.stringContaining('same lines') }]);
  await expect(machine.call(UndoChanges, { id, token })).rejects.toThrow('have just changed');
});

test('a commit changes nothing, a restart loses nothing, and Forget drops the snapshots', async ({ machine, repo }) => {
  const id = await machine.create();
  await repo.turn(id, () => (repo.replace('a.txt', 'line 1', 'one'), repo.commit()));
  await repo.turn(id, () => repo.write('new.txt', 'new\n'));
  rmSync(repo.path('new.txt'));
  repo.git('gc', '--quiet', '--prune=now');
  await machine.boot();
  const [, { after }] = await filesOf(machine, id);
  expect(await repo.changes(id)).toEqual(['modified a.txt +1 -1', 'added new.txt +1 -0']);
  expect(atob(await machine.call(ReadVersion, { id, object: after, path: 'new.txt' }))).toBe('new\n');
  expect(repo.git('log', '--all', '--format=%s')).toBe('A commit\nStart');
  await machine.call(ForgetSession, { id });
  expect(repo.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('a repository with no commit works', async ({ machine, repo }) => {
  rmSync(repo.path('.git'), { recursive: true });
  repo.git('init', '--quiet');
  const id = await machine.create();
  await repo.turn(id, () => (repo.write('new.txt', 'new\n'), rmSync(repo.path('b.txt'))));
  expect(await repo.changes(id)).toEqual(['deleted b.txt +0 -21', 'added new.txt +1 -0']);
});

test('what is ignored, or untracked and large, never enters git', async ({ machine, repo }) => {
  const id = await machine.create();
  await repo.turn(id, () => {
    repo.write('.env', 'secret\n');
    repo.write('large.bin', Buffer.alloc(MAX_UNTRACKED_BYTES + 1));
    for (let n = 0; n <= MAX_UNTRACKED_FILES; n++) repo.write(`modules/${n}`, 'module\n');
  });
  expect(await filesOf(machine, id)).toMatchObject(
    ['large.bin', 'modules/'].map((path) => ({ path, status: 'added', unstored: true })),
  );
  for (const name of ['.env', 'large.bin', 'modules/0'])
    expect(() => repo.git('cat-file', '-e', repo.git('hash-object', name))).toThrow();
  await undo(machine, { id });
  expect(existsSync(repo.path('large.bin'))).toBe(true);
});

test('a change of .gitignore neither makes nor deletes a file', async ({ machine, repo }) => {
  repo.write('.env', 'secret\n');
  repo.write('notes', 'mine\n');
  machine.clock.advance(60_000);
  const id = await machine.create();
  await repo.turn(id, () => repo.write('.gitignore', 'notes\n'));
  expect(await repo.changes(id)).toEqual(['modified .gitignore +1 -1']);
});

test("with autocrlf, only the changed line counts, and an undo keeps the file's line ends", async ({
  machine,
  repo,
}) => {
  repo.git('config', 'core.autocrlf', 'true');
  rmSync(repo.path('a.txt'));
  repo.git('checkout', 'a.txt');
  const before = repo.read('a.txt');
  const id = await machine.create();
  await repo.turn(id, () => repo.replace('a.txt', 'line 3\r', 'three\r'));
  expect(await repo.changes(id)).toEqual(['modified a.txt +1 -1']);
  await undo(machine, { id });
  expect(repo.read('a.txt')).toBe(before);
});

test('a rewind takes back the turns since a message, and can go further back afterwards', async ({ machine, repo }) => {
  const id = await machine.create();
  const messages = [];
  for (const name of ['1', '2', '3']) messages.push(await repo.turn(id, () => repo.write(name, name)));
  const made = () => ['1', '2', '3'].filter((name) => existsSync(repo.path(name)));
  const preview = await machine.call(UndoChanges, { id, since: messages[1] });
  expect([preview.files.map(({ status, path }) => `${status} ${path}`), made()]).toEqual([
    ['deleted 2', 'deleted 3'],
    ['1', '2', '3'],
  ]);
  await undo(machine, { id, since: messages[1] });
  expect(made()).toEqual(['1']);
  await undo(machine, { id, since: messages[0] });
  expect(made()).toEqual([]);
});

test('a turn under way shows, cannot be undone, and counts when it is stopped', async ({ machine, repo }) => {
  const id = await machine.create();
  await repo.begin(id);
  repo.write('new.txt', 'new\n');
  expect(await machine.call(ListChanges, { id })).toMatchObject({ turns: [{ is: 'open', files: 1 }] });
  await expect(machine.call(UndoChanges, { id })).rejects.toThrow('Interrupt it first');
  await machine.call(StopSession, { id });
  expect(await machine.call(ListChanges, { id })).toMatchObject({ turns: [{ is: 'turn', files: 1 }] });
});

test.for([
  [1_000, undefined],
  [60_000, expect.stringContaining('was not running')],
])('a turn that ended %i ms before a supervisor saw it counts', async ([ms, doubt], { machine, repo }) => {
  const id = await machine.create();
  await repo.begin(id);
  machine.killSupervisor();
  repo.write('new.txt', 'new\n');
  machine.claude(id).finish();
  machine.clock.advance(ms);
  await machine.boot();
  expect((await filesOf(machine, id)).map((file) => [file.path, file.doubt])).toEqual([['new.txt', doubt]]);
});

test('of two sessions at work in one checkout, an edit is told apart, and two commands are not', async ({
  machine,
  repo,
}) => {
  const [editor, one, two] = [
    await machine.create({ name: 'Ed' }),
    await machine.create({ name: 'One' }),
    await machine.create({ name: 'Two' }),
  ];
  await repo.begin(one);
  repo.write('early.txt', 'one\n');
  await repo.begin(two);
  await repo.begin(editor, 'a.txt');
  repo.replace('a.txt', 'line 1', 'edited');
  repo.write('either.txt', 'who\n');
  for (const id of [two, editor, one]) await repo.end(id);
  const doubts = async (id) =>
    (await filesOf(machine, id)).map(({ path, doubt }) => [path, /“(\w+)”/.exec(doubt)?.[1]]);
  expect(await doubts(editor)).toEqual([['a.txt', undefined]]);
  expect(await doubts(one)).toEqual([
    ['early.txt', undefined],
    ['either.txt', 'Two'],
  ]);
  expect(await doubts(two)).toEqual([['either.txt', 'One']]);
});

test('what a worktree merges in from its base is not its own', async ({ machine, repo }) => {
  const id = await machine.create({ worktree: true });
  await repo.turn(id, (own) => (own.replace('a.txt', 'line 1', 'own'), own.commit()));
  repo.replace('a.txt', 'line 20', 'on main');
  repo.write('on-main.txt', 'main\n');
  repo.commit();
  await repo.turn(id, (own) => (own.git('merge', '--quiet', '--no-edit', 'main'), own.write('own.txt', 'own\n')));
  expect(await repo.changes(id)).toEqual(['modified a.txt +1 -1', 'added own.txt +1 -0']);
});

test('a change inside a submodule is named', async ({ machine, repo }) => {
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', repo.root, 'library');
  repo.commit();
  const id = await machine.create();
  await repo.turn(id, () => repo.replace('library/a.txt', 'line 1', 'inside'));
  expect(await filesOf(machine, id)).toMatchObject([{ path: 'library/', status: 'modified', unstored: true }]);
});

test('a folder that its repository ignores counts as one without git', async ({ machine, repo }) => {
  repo.write('.gitignore', 'scratch/\n');
  for (const [name, isTracked] of [
    ['scratch', false],
    ['source', true],
  ]) {
    repo.write(`${name}/file`, '');
    const id = await machine.create({ folder: repo.path(name) });
    expect(readFileSync(machine.claude(id).option('--settings'), 'utf8').includes('"snapshot"'), name).toBe(isTracked);
  }
});

test("in a turn that only edits, another file's change is in doubt, and an undo warns of it", async ({
  machine,
  repo,
}) => {
  const id = await machine.create();
  await repo.turn(id, () => (repo.replace('a.txt', 'line 1', 'edited'), repo.write('notes.md', 'mine\n')), 'a.txt');
  expect((await filesOf(machine, id)).map(({ doubt }) => doubt)).toEqual([
    undefined,
    expect.stringContaining('your own edit'),
  ]);
  expect(await machine.call(UndoChanges, { id })).toMatchObject({ overwrites: ['notes.md'] });
});
