// What the tests of slash commands share.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../../dev/sandbox.mjs';

export const answer = (view, name) => view.panel().getByRole('region', { name });

/** Enter alone would take a suggestion for text such as `/plan`, which the box has only in part. */
export async function command(view, text) {
  await view.messageBox().fill(`${text} `);
  await view.messageBox().press('Enter');
}

/** Gives the user three MCP servers: `steady`, `flaky`, which fails until `mend()`, and `locked`, which needs sign-in. */
export async function addMcpServers(box) {
  const locked = createServer((request, response) => {
    if (request.url !== '/.well-known/oauth-authorization-server')
      return response.writeHead(request.url === '/mcp' ? 401 : 404).end();
    const endpoints = { issuer: url, authorization_endpoint: `${url}/authorize`, token_endpoint: `${url}/token` };
    const supports = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ ...endpoints, ...supports }));
  });
  await once(locked.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void locked.close());
  const url = `http://127.0.0.1:${locked.address().port}`;

  const needed = join(box.root, 'mended');
  const stdio = (...args) => ({
    command: process.execPath,
    args: [join(ROOT, 'dev/stand-ins/mcp-server.mjs'), ...args],
  });
  const mcpServers = {
    steady: stdio(),
    flaky: stdio(needed),
    locked: { type: 'http', url: `${url}/mcp`, oauth: { clientId: 'belay' }, headers: { 'X-Key': 'top-secret' } },
  };
  writeFileSync(join(box.home, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, mcpServers }));
  return { mend: () => writeFileSync(needed, '') };
}
