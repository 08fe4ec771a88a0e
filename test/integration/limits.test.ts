// At the real limits, not scaled-down ones. The limit before authentication is in privacy.test.ts.
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { checkpointPath, listSegments } from '../../src/system/state/run-files';
import { SendMessage } from '../../src/protocol/direct';
import {
  MAX_JOURNAL_BYTES,
  MAX_LINE_BYTES,
  MAX_LIVE_SESSIONS,
  MAX_MESSAGE_BYTES,
  MIB,
} from '../../src/protocol/limits';
import { CreateSession } from '../../src/protocol/sessions';
import { flood } from '../support/behind';
import { signal } from '../../dev/cleanup.mjs';
import { skipStartUpWait } from '../support/crashes';
import { test } from '../support/fixtures';
import { printLines, startNoisy } from '../support/noise';
import { bash, typedText } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';

const SILENT_CLAUDE = join(import.meta.dirname, '../../dev/stand-ins/silent-claude');

test('a message of 16 MiB is taken whole, and one byte more is refused', async ({ box }) => {
  const id = await box.create();
  const text = 'é '.repeat(Math.floor(MAX_MESSAGE_BYTES / 3)) + 'x';
  expect(Buffer.byteLength(text)).toBe(MAX_MESSAGE_BYTES);
  const refusal = 'over the limit of 16 MiB';
  expect((await box.run(['send', id, '-'], { input: `${text}x` })).stderr).toContain(refusal);
  const message = { id, messageId: crypto.randomUUID(), text, images: [{ mediaType: 'image/png', data: 'AAAA' }] };
  await expect((await box.connect()).call(SendMessage, message)).rejects.toThrow(refusal);

  expect((await box.run(['send', id, '-'], { input: text })).code).toBe(0);
  await box.waitFor(id, ({ name, status }) => name !== 'New session' && status === 'idle');
  const echoes = box.journal(id).filter(({ kind, data }) => kind === 'out' && data.includes('"isReplay":true'));
  expect(echoes.map(({ data }) => JSON.parse(data).message.content === text)).toEqual([true]);
  expect((await box.said(id))[0] === `user: ${text}`).toBe(true);
});

test('a line of 32 MiB is kept, and a longer one is skipped with a marker', async ({ box }) => {
  const id = await startNoisy(box);
  const line = (bytes) => `{"type":"padding","x":"${'x'.repeat(bytes - 25)}"}`;
  await printLines(box, id, [line(MAX_LINE_BYTES), line(MAX_LINE_BYTES + 1)]);
  const kept = box.journal(id).filter(({ data }) => data.startsWith('{"type":"padding"'));
  expect(kept.map(({ data }) => data.length)).toEqual([MAX_LINE_BYTES]);
  expect((await box.said(id)).sort()).toEqual([
    'assistant: You said: print noise',
    'notice: A line of 33 MiB from claude was skipped: the limit is 32 MiB.',
    'user: print noise',
  ]);
});

test('of more than 100 sessions asked for, 100 start, and all are found again and stopped', async ({ box }) => {
  const client = await box.connect(undefined, { BELAY_CLAUDE: SILENT_CLAUDE });
  const create = () => client.call(CreateSession, { folder: box.project, kind: 'direct' });
  for (let live = 0; live < MAX_LIVE_SESSIONS - 4; live += 4) await Promise.all([1, 2, 3, 4].map(create));
  const last = await Promise.allSettled([1, 2, 3, 4, 5, 6].map(create));
  expect(last.flatMap(({ reason }) => reason?.message ?? [])).toEqual(
    Array(2).fill('100 sessions are running, which is the limit. Stop one first.'),
  );

  await box.killSupervisor();
  const found = await until(
    () => box.json('ls'),
    (sessions) => sessions.every(({ keeperPid }) => keeperPid),
  );
  expect(found).toHaveLength(MAX_LIVE_SESSIONS);
  await box.stop(found[0].id);
  await create();
  box.disconnect();
  await box.belay('shutdown', '--all');
  expect((await box.json('ls')).filter(({ live }) => live)).toEqual([]);
});

/** A session with a prompt open and a message queued, whose journal overflowed while no supervisor was there. */
async function overflowed(box) {
  box.model.script('ask', bash('echo once >> made.txt'));
  const session = await box.waitFor(await box.start('ask'), 'needs_input');
  await box.send(session.id, 'queued');
  await box.killSupervisor();
  const [run] = box.runFolders(session.id);
  rmSync(checkpointPath(run), { force: true });

  await flood(box, session.id, MAX_JOURNAL_BYTES / MIB + 8);
  const bytes = listSegments(run).reduce((sum, { path }) => sum + statSync(path).size, 0);
  expect(bytes / MAX_JOURNAL_BYTES).toSatisfy((share) => share > 0.9 && share <= 1);
  return session;
}

const timesQueued = (box) =>
  box.model.requests.at(-1).messages.filter((message) => typedText(message).includes('queued'));

test('an open prompt survives a trim and a killed supervisor, and the gap is shown with its size', async ({ box }) => {
  const { id, pid, prompts } = await overflowed(box);
  expect(box.journal(id).some(({ data }) => data.includes('can_use_tool'))).toBe(false);
  expect(await box.waitFor(id, 'needs_input')).toMatchObject({
    pid,
    prompts: [{ id: prompts[0].id, input: prompts[0].input }],
  });

  const frames = box.journal(id);
  const gaps = (await box.said(id)).flatMap((line) => /^notice: (\d+) frames? of output/.exec(line)?.[1] ?? []);
  expect(gaps.reduce((sum, count) => sum + Number(count), 0)).toBe(frames.at(-1).seq - frames.length);
  await box.allow(id);
  await box.waitFor(id, 'idle');
  expect(box.read('made.txt')).toBe('once\n');
  expect((await box.said(id)).filter((line) => line.startsWith('user: '))).toEqual(['user: ask', 'user: queued']);
});

test('an undelivered message survives a trim and the death of its claude', async ({ box, clock }) => {
  const { id, pid } = await overflowed(box);
  signal(pid, 'SIGKILL');
  await skipStartUpWait(box, clock);
  await until(() => timesQueued(box).length > 0);
  await box.waitFor(id, 'idle');
  expect([timesQueued(box).length, box.read('made.txt')]).toEqual([1, '']);
});
