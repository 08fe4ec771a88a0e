import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { WatchConversation } from '../../../src/protocol/conversation';
import { loadCheckpoint } from '../../../src/supervisor/kinds/direct/checkpoint';
import { checkpointPath, listSegments } from '../../../src/system/state/run-files';
import { test } from './support/machine';

const images = [{ mediaType: 'image/png', data: 'A'.repeat(1_000_000) }];
const longText = 'word '.repeat(200_000);

async function checkpointed(machine) {
  const id = await machine.create();
  await machine.send(id, 'look', { images });
  await machine.send(id, 'and here', { images });
  await machine.send(id, longText);
  machine.clock.advance(3_000);
  return { id, folder: machine.claude(id).spec.runFolder };
}

test('images and long messages stay out of a checkpoint, and the next supervisor has them', async ({ machine }) => {
  const { id, folder } = await checkpointed(machine);
  expect(readFileSync(checkpointPath(folder)).length).toBeLessThan(10_000);
  expect(loadCheckpoint(folder).messages).toHaveLength(3);
  await machine.boot();
  const { details } = await machine.call(WatchConversation, { id });
  expect(details.queue).toMatchObject([{ text: 'and here', images }, { text: longText }]);
});

test('a checkpoint is not used when the journal has lost one of its messages', async ({ machine }) => {
  const { folder } = await checkpointed(machine);
  rmSync(listSegments(folder)[0].path);
  expect(loadCheckpoint(folder)).toBeUndefined();
});

test('a turn that is open in a checkpoint of version 4 gets its start and its outcome', async ({ machine }) => {
  const id = await machine.working();
  const startedAt = machine.clock.now();
  machine.clock.advance(3_000);
  machine.killSupervisor();
  const folder = machine.claude(id).spec.runFolder;
  const added = /^(lastTurn|outputAt|planLimits|limitResetsAt|hasSubagents|startedAt|progressed|words)$/;
  const { state } = JSON.parse(readFileSync(checkpointPath(folder), 'utf8'), (key, value) =>
    added.test(key) ? undefined : value,
  );
  delete state.turn.seq;
  writeFileSync(checkpointPath(folder), JSON.stringify({ version: 4, state: { ...state, finishedAt: null } }));
  expect(loadCheckpoint(folder)).toMatchObject({ seq: state.seq, turn: { startedAt } });
  await machine.boot();
  machine.claude(id).endTurn({ subtype: 'success', result: 'Done.' });
  expect(await machine.waitFor(id, 'idle')).toMatchObject({ lastTurn: { outcome: 'done' }, turn: { startedAt } });
});
