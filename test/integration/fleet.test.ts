import { spawn } from 'node:child_process';
import { existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { followConversation } from '../../src/client/follow';
import { GetCatalog } from '../../src/protocol/direct';
import { ClaimNotification, MarkSeen } from '../../src/protocol/attention';
import { ListExternal, MeasureMemory } from '../../src/protocol/machine';
import { AnswerPrompt, CreateSession, EndIfUnused } from '../../src/protocol/sessions';
import { isRunning } from '../../dev/cleanup.mjs';
import { test } from '../support/fixtures';
import { makeRepository } from '../support/repository';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { bash, tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

/** Has the session ask to write a file, by the given path, and gives the prompt. */
async function askToWrite(box, id, path) {
  const text = `write as ${id}`;
  box.model.script(text, tool('Read', { file_path: path }), tool('Write', { file_path: path, content: id }));
  await box.belay('send', id, text);
  return (await box.waitFor(id, ({ prompts }) => prompts[0]?.tool === 'Write')).prompts[0];
}

test('a prompt to edit a file names the live session that has edited it', async ({ box }) => {
  const file = join(box.project, 'shared.txt');
  writeFileSync(file, 'start');
  symlinkSync(box.project, join(box.project, 'same'));
  const [first, second] = [await box.belay('new', '--name', 'First'), await box.belay('new')];
  expect((await askToWrite(box, first, file)).alsoEditedBy).toBeUndefined();
  expect((await askToWrite(box, second, join(box.project, 'same/shared.txt'))).alsoEditedBy).toBeUndefined();

  await box.belay('allow', first);
  await box.waitFor(second, ({ prompts }) => prompts[0].alsoEditedBy?.join() === 'First');
  await box.belay('restart', first);
  await box.killSupervisor();
  expect(await box.belay('ls')).toContain('(also edited by "First")');
  await box.belay('stop', first);
  expect((await box.session(second)).prompts[0].alsoEditedBy).toBeUndefined();
});

test('sessions in worktrees do not collide; Resume returns there, and Forget deletes no work', async ({ box }) => {
  expect((await box.run(['new', '--worktree'])).stderr).toContain('a repository with a commit');
  const git = makeRepository(box);
  const sessions = [];
  for (let count = 0; count < 5; count++) sessions.push(await box.session(await box.belay('new', '--worktree')));
  const [dirty, gone, clean, ignored, committed] = sessions;
  expect(dirty.folder).toBe(box.project);
  for (const { id, cwd } of [dirty, gone]) {
    expect((await askToWrite(box, id, join(cwd, 'same.txt'))).alsoEditedBy).toBeUndefined();
    await box.belay('allow', id);
    await box.waitFor(id, 'idle');
    expect(box.read(join(cwd, 'same.txt'))).toBe(id);
  }
  expect(git('status', '--porcelain')).toBe('');

  await box.belay('restart', dirty.id);
  box.model.script('where', bash('pwd'));
  await box.turn(dirty.id, 'where');
  expect(await box.said(dirty.id)).toContain(`tool: Bash: pwd\n${dirty.cwd}`);
  await box.belay('stop', gone.id);
  rmSync(gone.cwd, { recursive: true });
  expect((await box.run(['resume', gone.id])).stderr).toContain(`The worktree ${gone.cwd} is gone`);

  writeFileSync(join(ignored.cwd, '.env'), 'precious');
  git('-C', committed.cwd, 'commit', '--quiet', '--allow-empty', '-m', 'Work');
  const told = [];
  for (const { id } of [dirty, clean, ignored, committed]) told.push((await box.run(['forget', id])).stderr);
  const kept = expect.stringContaining('not committed');
  expect(told).toEqual([kept, '', kept, expect.stringContaining('not merged')]);
  expect([dirty, clean, ignored, committed].map(({ cwd }) => existsSync(cwd))).toEqual([true, false, true, false]);
  expect(git('log', '--format=%s', '-1', `belay/${committed.id}`)).toBe('Work\n');
});

test('an idle session falls asleep and wakes with its context; one with anything to lose stays awake', async ({
  box,
}) => {
  const outside = join(box.makeFolder('outside'), 'file');
  writeFileSync(outside, '');
  box.model.script('task', bash('sleep 600', { run_in_background: true }));
  box.model.script('stray', bash('nohup sleep 600 >/dev/null 2>&1 &'));
  box.model.script('schedule', tool('CronCreate', { cron: '0 0 1 1 *', prompt: 'new year' }));
  box.model.script('prompt', bash('touch x'));
  box.model.script('grant', tool('Read', { file_path: outside }));
  const awake = {};
  for (const text of ['task', 'stray', 'schedule', 'prompt', 'grant', 'watched']) awake[text] = await box.start(text);
  const client = await box.connect();
  for (const name of ['stray', 'grant']) {
    const [{ id: promptId, suggestions }] = (await box.waitFor(awake[name], 'needs_input')).prompts;
    const answer = { behavior: 'allow', updatedPermissions: name === 'grant' ? suggestions : undefined };
    await client.call(AnswerPrompt, { id: awake[name], promptId, answer });
  }
  for (const [name, id] of Object.entries(awake)) await box.waitFor(id, name === 'prompt' ? 'needs_input' : 'idle');
  box.spawn('show', awake.watched, '--follow');
  await followConversation(client, awake.watched).next();

  const id = await box.start('the code word is heron');
  const { pid, keeperPid, costUsd } = await box.waitFor(id, 'idle');
  await box.configure({ sleepAfterMinutes: 0.001 });
  expect(await box.waitFor(id, 'asleep')).toMatchObject({ pid: null, live: false, error: null, costUsd });
  expect([pid, keeperPid].filter(isRunning)).toEqual([]);

  await box.belay('send', id, 'which word?');
  await box.waitFor(id, 'asleep');
  expect(JSON.stringify(box.model.requests.at(-1).messages)).toContain('heron');
  expect((await box.said(id)).map((line) => line.split(':')[0])).toEqual(['user', 'assistant', 'user', 'assistant']);
  // The others have now been passed over twice.
  const sessions = await box.json('ls');
  expect(Object.keys(awake).filter((name) => !sessions.find((session) => session.id === awake[name]).live)).toEqual([]);
});

test('a session that was never used ends with its panel, unless another window shows it', async ({ box }) => {
  const [unused, shown, used] = [await box.belay('new'), await box.belay('new'), await box.start('hello')];
  const [window, other] = [await box.connect(), await box.connect()];
  const { pid } = await box.session(unused);
  await followConversation(window, unused).next();
  await followConversation(other, shown).next();
  for (const id of [unused, shown, used]) await window.call(EndIfUnused, { id });
  expect((await box.json('ls')).map(({ id, live }) => [id, live])).toEqual([
    [shown, true],
    [used, true],
  ]);
  expect(isRunning(pid)).toBe(false);
});

test('news is told to one window, once, and stays marked until seen, whatever the supervisor does', async ({ box }) => {
  box.model.script('ask', bash('touch x'));
  const id = await box.start('ask');
  const windows = [await box.connect(), await box.connect()];
  const claims = async (about) => {
    const { attention } = await box.waitFor(id, (session) => session.attention?.about === about);
    const won = await Promise.all(windows.map((window) => window.deliver(ClaimNotification, { id, at: attention.at })));
    return won.filter(Boolean).length;
  };
  expect(await claims('needs_input')).toBe(1);
  await box.belay('allow', id);
  expect(await claims('finished')).toBe(1);
  await box.killSupervisor();
  expect(await claims('finished')).toBe(0);

  const { attention, pid } = await box.session(id);
  await windows[0].deliver(MarkSeen, { id, at: attention.at });
  await box.killSupervisor();
  expect((await box.session(id)).attention).toBeNull();
  process.kill(pid, 'SIGKILL');
  expect(await claims('crashed')).toBe(1);
});

test("memory covers a session's tools; another claude in the folder is listed, and left alone", async ({ box }) => {
  const hog =
    'globalThis.kept = Buffer.alloc(400e6, 1); fs.writeFileSync("hog.pid", `${process.pid}`); setInterval(() => {}, 1e3)';
  box.model.script('hog', bash(`node -e '${hog}'`));
  const id = await box.start('hog');
  await box.waitFor(id, 'needs_input');
  const client = await box.connect();
  const before = await client.call(MeasureMemory, { ids: [id] });
  await box.belay('allow', id);
  await box.pidIn('hog.pid');
  expect((await client.call(MeasureMemory, { ids: [id] })) - before).toBeGreaterThan(300e6);

  const stream = ['-p', '--input-format=stream-json', '--output-format=stream-json', '--verbose'];
  const foreign = spawn(PINNED_CLAUDE, stream, { cwd: box.project, env: box.env });
  const listed = await until(
    () => client.call(ListExternal, {}),
    (list) => list.length > 0,
  );
  expect(listed).toMatchObject([{ pid: foreign.pid, cwd: box.project }]);
  await box.belay('shutdown', '--all');
  expect(isRunning(foreign.pid)).toBe(true);
});

test('a message wakes a session under its own account, whoever sends it', async ({ box }) => {
  const id = await box.start('hello');
  await box.waitFor(id, 'idle');
  await box.configure({ sleepAfterMinutes: 0.001 });
  await box.waitFor(id, 'asleep');
  // Signed out, `claude` could not reply.
  const sendAsOther = (text) => box.run(['send', id, text], { env: { ANTHROPIC_AUTH_TOKEN: undefined } });
  expect((await sendAsOther('again')).code).toBe(0);
  await until(async () => (await box.said(id)).includes('assistant: You said: again'));

  await box.waitFor(id, 'asleep');
  await box.belay('shutdown');
  expect((await sendAsOther('lost?')).stderr).toContain('another account');
  expect((await (await box.connect()).call(GetCatalog, { id })).commands).not.toEqual([]);
});

test('a fork works where and as its original does, and the last of them takes the worktree along', async ({ box }) => {
  makeRepository(box);
  const id = await box.start('hello', '--worktree', '--permission-mode', 'acceptEdits');
  const { cwd, conversationId } = await box.waitFor(id, 'idle');
  const request = { kind: 'direct', folder: cwd, resume: conversationId, fork: true };
  const fork = await (await box.connect()).call(CreateSession, request);
  expect(await box.waitFor(fork.id, 'idle')).toMatchObject({ folder: box.project, cwd, permissionMode: 'acceptEdits' });
  await box.belay('forget', id);
  expect(existsSync(cwd)).toBe(true);
  await box.belay('forget', fork.id);
  expect(existsSync(cwd)).toBe(false);
});
