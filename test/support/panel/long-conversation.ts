import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { bash } from '../../../dev/scripted-model.mjs';

const TURNS = 450;
export const HUGE_OUTPUT = `${'a line of the log\n'.repeat(175_000)}the needle`;

/**
 * Writes a transcript as `claude` does, one too long to make with the real program in a test, and gives its id.
 * It goes from "question 0." to "answer 449.", through two compactions and a command with `HUGE_OUTPUT`.
 */
export function writeLongConversation(box) {
  const sessionId = randomUUID();
  const records = [];
  const add = (type, fields) => {
    const common = { sessionId, cwd: box.project, isSidechain: false, timestamp: new Date().toISOString() };
    records.push({ type, uuid: randomUUID(), parentUuid: records.at(-1)?.uuid ?? null, ...common, ...fields });
  };
  const user = (content) => add('user', { message: { role: 'user', content } });
  const usage = { input_tokens: 1, output_tokens: 1 };
  const reply = (block) =>
    add('assistant', { message: { id: randomUUID(), role: 'assistant', content: [block], usage } });
  for (let i = 0; i < TURNS; i++) {
    if (i === 100 || i === TURNS - 10)
      add('system', { subtype: 'compact_boundary', parentUuid: null, compactMetadata: {} });
    user(`question ${i}.`);
    if (i === TURNS - 20) {
      reply({ ...bash('cat huge.log'), id: 'toolu_huge' });
      user([{ type: 'tool_result', tool_use_id: 'toolu_huge', content: HUGE_OUTPUT }]);
    }
    reply({ type: 'text', text: `answer ${i}.` });
  }
  const path = box.transcriptPath(sessionId);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return sessionId;
}
