import { join } from 'node:path';
import { ROOT } from '../../dev/sandbox.mjs';
import { tool } from '../../dev/scripted-model.mjs';
import { put } from './panel/steps';

/** Gives the project the server `asking`, whose tool needs no permission, and any others. */
export function installServers(box, others = {}) {
  const asking = { command: process.execPath, args: [join(ROOT, 'dev/stand-ins/mcp-server.mjs')] };
  put(box, '.mcp.json', JSON.stringify({ mcpServers: { asking, ...others } }));
  put(box, '../home/.claude/settings.json', JSON.stringify({ permissions: { allow: ['mcp__asking'] } }));
}

/** A reply of the model that makes `asking` put a form to the user. */
export const askUser = (message, properties, required = []) =>
  tool('mcp__asking__ask', { message, requestedSchema: { type: 'object', properties, required } });
