// An MCP server on stdio with one tool, `greet`. Given a path, it exits at once unless that file exists.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [needed] = process.argv.slice(2);
if (needed && !existsSync(needed)) process.exit(1);

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const serverInfo = { name: 'greeter', version: '1' };
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools: [{ name: 'greet', inputSchema: { type: 'object' } }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
}
