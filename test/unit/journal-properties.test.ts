import { mkdirSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join as joinPath } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { applyChange } from '../../src/common/items';
import { listSegments } from '../../src/system/state/run-files';
import { Journal } from '../../src/keeper/journal';
import { LineSplitter } from '../../src/keeper/lines';
import { formatFrame, JOURNAL_HEADER } from '../../src/protocol/frames';
import { MAX_JOURNAL_BYTES, MAX_LINE_BYTES, MIB, PAGE_TURNS } from '../../src/protocol/limits';
import { transcriptFolder } from '../../src/supervisor/claude/transcript';
import { joinAppends } from '../../src/supervisor/conversation/feed';
import { join } from '../../src/supervisor/conversation/join';
import { readPage } from '../../src/supervisor/conversation/transcript-page';
import { step } from '../../src/supervisor/kinds/direct/narrate';
import { saveCheckpoint } from '../../src/supervisor/kinds/direct/checkpoint';
import { loadState, narrateTail } from '../../src/supervisor/kinds/direct/replay';
import { initialState } from '../../src/supervisor/kinds/direct/state';
import { CONVERSATION_ID, MadeUpRun, RUN_ID } from '../support/made-up-run';

const SEEDED = { seed: 20_260_105, numRuns: 60 };
const root = mkdtempSync(joinPath(tmpdir(), 'belay-'));
afterAll(() => rmSync(root, { recursive: true }));

const text = fc.string({ unit: fc.constantFrom(...'aé漢😀 \t\r\n"\\\u2028'), minLength: 1 });
const turn = fc.record({
  messages: fc.array(text, { minLength: 1, maxLength: 3 }),
  calls: fc.array(fc.record({ behavior: fc.constantFrom(undefined, 'allow', 'deny'), output: text }), { maxLength: 2 }),
  deltas: fc.array(text, { minLength: 1, maxLength: 6 }),
});
const runs = fc.array(turn, { minLength: 1, maxLength: 4 }).map((turns) => {
  const run = new MadeUpRun();
  for (const [number, { messages, calls, deltas }] of turns.entries()) {
    const ids = messages.map((_, index) => `message${number}.${index}`);
    for (const [index, id] of ids.entries()) run.send(id, messages[index]);
    run.begin(...ids);
    for (const [index, { behavior, output }] of calls.entries()) {
      const id = `call${number}.${index}`;
      run.call(id);
      if (behavior) run.ask(id).answer(id, behavior);
      run.result(id, output);
    }
    run.say(...deltas).finish();
  }
  return run;
});
const place = fc.integer({ min: 0, max: 1_000_000 }).map((n) => (length) => Math.round((n / 1_000_000) * length));

/** Folds batches of frames as a viewer gets them. */
function view(...batches) {
  let state = initialState(RUN_ID);
  const items = new Map();
  for (const frames of batches) {
    const changes = frames.flatMap((frame) => {
      const next = step(state, frame);
      state = next.state;
      return next.changes;
    });
    for (const change of joinAppends(changes)) applyChange(items, change);
  }
  return { state, items };
}

function cutUp(whole, places) {
  const ends = [...places.map((at) => at(whole.length)).sort((a, b) => a - b), whole.length];
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end));
}

function writeJournal(frames) {
  const folder = mkdtempSync(joinPath(root, 'run-'));
  new Journal(folder, MAX_JOURNAL_BYTES).append(1, frames.map(formatFrame).join(''), false);
  return folder;
}

const lineOf = (record) => JSON.stringify(record) + '\n';
const source = { configDir: root, cwd: '/project', conversationIds: [CONVERSATION_ID] };
const transcript = joinPath(transcriptFolder(root, source.cwd), `${CONVERSATION_ID}.jsonl`);
mkdirSync(transcriptFolder(root, source.cwd), { recursive: true });

function pageOf(bytes) {
  writeFileSync(transcript, bytes);
  return readPage(source);
}

/** How many of the lines lie whole within the first `length` bytes. */
function wholeLines(lines, length) {
  let end = 0;
  return lines.filter((line) => (end += Buffer.byteLength(line)) <= length).length;
}

test('any chunking of the output, and any batching of its frames, gives the same conversation', () => {
  const property = fc.property(runs, fc.array(place), fc.array(place), ({ frames }, chunkEnds, batchEnds) => {
    const output = Buffer.from(frames.flatMap(({ kind, data }) => (kind === 'out' ? `${data}\n` : [])).join(''));
    const splitter = new LineSplitter(MAX_LINE_BYTES);
    const lines = cutUp(output, chunkEnds).flatMap((chunk) => splitter.push(chunk));
    const rebuilt = frames.map((frame) => (frame.kind === 'out' ? { ...frame, data: lines.shift() } : frame));
    expect(view(...cutUp(rebuilt, batchEnds))).toEqual(view(...frames.map((frame) => [frame])));
  });
  fc.assert(property, SEEDED);
});

test('folding from any checkpoint equals folding from the start', async () => {
  const property = fc.asyncProperty(runs, place, place, async (run, end, checkpoint) => {
    const frames = run.frames.slice(0, end(run.frames.length));
    const covered = checkpoint(frames.length);
    // The journal lacks what the checkpoint covers, so that the checkpoint has to be used.
    const folder = writeJournal(frames.slice(covered));
    saveCheckpoint(folder, view(frames.slice(0, covered)).state);
    expect(await loadState(folder, RUN_ID)).toEqual(view(frames).state);
  });
  await fc.assert(property, SEEDED);
});

test('a journal cut at any byte opens with all of its whole frames', async () => {
  const property = fc.asyncProperty(runs, place, async ({ frames }, cut) => {
    const folder = writeJournal(frames);
    const lines = [JOURNAL_HEADER, ...frames.map(formatFrame)];
    const length = cut(Buffer.byteLength(lines.join('')));
    truncateSync(listSegments(folder)[0].path, length);
    const [state, items] = [await loadState(folder, RUN_ID), new Map()];
    await narrateTail(folder, state, (change) => applyChange(items, change));
    expect({ state, items }).toEqual(view(frames.slice(0, Math.max(0, wholeLines(lines, length) - 1))));
  });
  await fc.assert(property, SEEDED);
});

test('a transcript cut at any byte opens with all of its whole records', async () => {
  const property = fc.asyncProperty(runs, place, async ({ records }, cut) => {
    const lines = records.map(lineOf);
    const whole = Buffer.from(lines.join(''));
    const length = cut(whole.length);
    // A record is whole without its line feed.
    const expected = await pageOf(lines.slice(0, wholeLines(lines, length + 1)).join(''));
    expect(await pageOf(whole.subarray(0, length))).toEqual(expected);
  });
  await fc.assert(property, SEEDED);
});

test('however far the transcript lags, the join is the conversation as it was seen live', async () => {
  const timeless = (items) => [...items].map((item) => ({ ...item, at: 0 }));
  const property = fc.asyncProperty(runs, place, async ({ frames, records }, lag) => {
    const { items } = view(frames);
    const page = await pageOf(records.slice(0, lag(records.length)).map(lineOf).join(''));
    expect(timeless(join(page, items, []))).toEqual(timeless(items.values()));
  });
  await fc.assert(property, SEEDED);
});

test('of a 500 MB transcript, only the tail is read', async () => {
  const run = new MadeUpRun();
  for (let i = 0; i <= PAGE_TURNS; i++)
    run.record({ type: 'user', uuid: `${i}`, message: { content: 'hi' } }).say('ho');
  writeFileSync(transcript, '');
  truncateSync(transcript, 500 * MIB);
  writeFileSync(transcript, '\n' + run.records.map(lineOf).join(''), { flag: 'a' });

  const handle = await open(transcript);
  const read = vi.spyOn(Object.getPrototypeOf(handle), 'read');
  await handle.close();
  expect(await readPage(source)).toMatchObject({ turns: PAGE_TURNS, older: expect.any(String) });
  const bytes = read.mock.settledResults.reduce((sum, { value }) => sum + value.bytesRead, 0);
  read.mockRestore();
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThan(MIB);
});
