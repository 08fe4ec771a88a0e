// Runs code-server on loopback.
import { spawn } from 'node:child_process';
import { createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { finished } from 'node:stream/promises';
import { signal } from '../cleanup.mjs';

const FLAGS = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened'];

/** Port 0 takes a free one. With no password, there is no login. */
export async function startCodeServer(profile, { port = 0, password } = {}) {
  const config = {
    'bind-addr': `127.0.0.1:${port}`,
    ...(password ? { auth: 'password', password } : { auth: 'none' }),
  };
  writeFileSync(profile.codeServerConfig, JSON.stringify(config));
  // code-server would obey these over its config file.
  const overrides = ['PORT', 'CODE_SERVER_HOST', 'PASSWORD', 'HASHED_PASSWORD'];
  const env = Object.fromEntries(Object.entries(profile.env).filter(([name]) => !overrides.includes(name)));

  const [command, ...args] = [...profile.editor.cli, ...profile.args, ...FLAGS];
  const child = spawn(command, args, { env, cwd: profile.folder, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const logFile = join(profile.folder, 'code-server.log');
  const log = createWriteStream(logFile);
  for (const output of [child.stdout, child.stderr]) output.pipe(log, { end: false });
  // Its helpers and extension hosts share these pipes, so they close when the whole editor has gone.
  const ended = new Promise((resolve) => child.on('close', resolve)).then(() => finished(log.end()));

  const origin = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    child.on('error', reject);
    void ended.then(() => reject(new Error(`code-server ended:\n${readFileSync(logFile, 'utf8')}`)));
  });
  return {
    port: Number(new URL(origin).port),
    urlOf: (folder) => (folder ? `${origin}/?folder=${encodeURIComponent(folder)}` : `${origin}/?ew=true`),
    ended,
    /** Signals its whole process group, as closing its terminal would. */
    async stop() {
      signal(-child.pid, 'SIGTERM');
      await ended;
    },
  };
}
