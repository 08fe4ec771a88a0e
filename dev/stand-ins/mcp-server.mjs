// An MCP server over stdio. Its tool `ask` puts its input to the user as a question, and returns their answer.
// Given a path, it exits at once unless that file exists.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [needed] = process.argv.slice(2);
if (needed && !existsSync(needed)) process.exit(1);

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const tools = [{ name: 'ask', description: 'Asks the user.', inputSchema: { type: 'object' } }];

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (method === 'initialize') {
    const serverInfo = { name: 'asking', version: '1' };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === 'tools/list') {
    send({ id, result: { tools } });
  } else if (method === 'tools/call') {
    send({ id: `for ${id}`, method: 'elicitation/create', params: params.arguments });
  } else if (!method) {
    const content = [{ type: 'text', text: `Answer: ${JSON.stringify(result ?? error)}` }];
    send({ id: Number(id.slice('for '.length)), result: { content } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: 'Method not found' } });
  }
}
