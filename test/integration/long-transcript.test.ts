import { appendFileSync, truncateSync } from 'node:fs';
import { expect } from 'vitest';
import { MIB, PAGE_TURNS } from '../../src/protocol/limits';
import { occurrences, startStreaming } from '../support/crashes';
import { test } from '../support/fixtures';
import { until } from '../../dev/until.mjs';

test('a 500 MB transcript opens from its tail, and a turn that lands during the reattach shows once', async ({
  box,
}) => {
  const { id, conversationId, release } = await startStreaming(box, 'a story');
  const path = box.transcriptPath(conversationId);
  const recorded = await until(
    () => box.transcript(conversationId),
    (text) => text.includes('"role":"user","content":"a story"'),
  );
  const oldTurns = Array.from({ length: 300 }, (_, i) => ({
    type: 'user',
    uuid: `old-${i}`,
    timestamp: new Date(i).toISOString(),
    message: { content: `old ${i}` },
  }));
  truncateSync(path, 500 * MIB);
  appendFileSync(path, `\n${oldTurns.map((record) => JSON.stringify(record)).join('\n')}\n${recorded}`);

  const follower = box.spawn('show', id, '--follow');
  await until(() => follower.output.includes('first words'));
  await box.killSupervisor();
  release();
  await box.turn(id, 'a moral');
  await until(() => follower.output.includes('You said: a moral'));
  const parts = ['old 299', 'a story', 'first words', 'and more', 'You said'];
  expect(parts.map((part) => occurrences(follower.output, part))).toEqual([1, 1, 1, 1, 1]);

  const said = await box.said(id);
  expect(said[0]).toMatch(`notice: The newest ${PAGE_TURNS} turns are shown. There are more`);
  expect(said.filter((line) => line.startsWith('user'))).toHaveLength(PAGE_TURNS);
  expect(said.slice(-5)).toEqual([
    'user: old 299',
    'user: a story',
    'assistant: first words and more',
    'user: a moral',
    'assistant: You said: a moral',
  ]);
});
