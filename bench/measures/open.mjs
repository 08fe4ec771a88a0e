import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAGE_TURNS, StopSession, transcriptFolder, WatchConversation } from '../support/product.ts';
import { interleave, time } from '../support/sampling.mjs';

/** With its records around it, a turn has 20 kB. */
const TOOL_OUTPUT = 'a line of what the command printed\n'.repeat(535);

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect();
  const { long, short } = await interleave(15, {
    long: await opener(machine, 10_000),
    short: await opener(machine, 200),
  });
  const name = 'Opening 10,000 turns, 200 MB';
  return [{ name, unit: 'ms', value: long, baseline: ['200 turns', short], maxRatio: 1.5 }];
}

/** Gives a stopped session a transcript of that many turns, and gives a function that times its snapshot. */
async function opener(machine, turns) {
  const [id] = await machine.populate(1);
  const { conversationId } = await machine.idle(id);
  await machine.client.call(StopSession, { id });
  const path = join(transcriptFolder(join(machine.home, '.claude'), machine.project), `${conversationId}.jsonl`);
  for (let turn = 1; turn < turns; turn++) appendFileSync(path, linesOfTurn(turn));
  return () =>
    time(async () => {
      const { snapshot } = await machine.client.call(WatchConversation, { id });
      if (snapshot.turns !== PAGE_TURNS) throw new Error(`The snapshot has ${snapshot.turns} turns.`);
    });
}

function linesOfTurn(turn) {
  const call = randomUUID();
  const records = [
    ['user', `Question ${turn}`],
    ['assistant', [{ type: 'tool_use', id: call, name: 'Bash', input: { command: 'make' } }]],
    ['user', [{ type: 'tool_result', tool_use_id: call, content: TOOL_OUTPUT }]],
    ['assistant', [{ type: 'text', text: `Answer ${turn}` }]],
  ];
  const timestamp = new Date().toISOString();
  return records
    .map(([type, content]) => ({ type, uuid: randomUUID(), timestamp, message: { id: randomUUID(), content } }))
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
}
