// Steps for a session whose `claude` can be made to print anything.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Box } from './box';

export function startNoisy(box: Box) {
  box.env.BELAY_CLAUDE = join(import.meta.dirname, '../../dev/stand-ins/noisy-claude.mjs');
  return box.create();
}

/** Runs a turn before which `claude` prints these lines: text as it is, and anything else as JSON. */
export function printLines(box: Box, id: string, lines: unknown[]) {
  const text = lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('');
  writeFileSync(join(box.project, 'noise'), text);
  return box.turn(id, 'print noise');
}

export const reply = (id: string, ...content: unknown[]) => ({ type: 'assistant', uuid: id, message: { id, content } });

/** A tool call and its result, as `claude` prints them. */
export const toolCall = (id: string, result: string) => [
  reply(`${id}-reply`, { type: 'tool_use', id, name: 'Fetch', input: { url: id } }),
  { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: id, content: result }] } },
];
