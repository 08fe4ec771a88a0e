// The chaos run's copy of the product: as built, plus a way to cut its sockets and, on request, a defect.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const CUT_SIGNAL = 'SIGUSR2';

/** No system call cuts another process's Unix socket, so each listener drops its own connections on a signal. */
const CUTTER = `{
  const sockets = new Set();
  (globalThis.accepted = require('node:diagnostics_channel').channel('net.server.socket')).subscribe(({ socket }) =>
    sockets.add(socket.once('close', () => sockets.delete(socket))));
  process.on('${CUT_SIGNAL}', () => sockets.forEach((socket) => socket.destroy()));
}`;

/** Each replaces one function of the supervisor. They show that the checker notices a broken product. */
const SABOTAGE = {
  forget: 'function planRecovery() { return []; }',
  repeat: `function planRecovery({ messages }) {
    return messages.map(({ content }) => messageInput(crypto.randomUUID(), content));
  }`,
  abandon: 'async function endRunProcesses() {}',
  approve: `function decisionOf({ input }) { return { behavior: 'allow', updatedInput: input }; }`,
  mumble: 'function joinAppends(changes) { return changes.filter((change, i) => change.op !== "append" || i % 2); }',
};

export function copyBuild(from, to, sabotage) {
  cpSync(from, to, { recursive: true });
  const edit = (name, change) => writeFileSync(join(to, name), change(readFileSync(join(to, name), 'utf8')));
  for (const name of ['supervisor.js', 'keeper.js']) edit(name, (code) => `"use strict";${CUTTER}\n${code}`);
  if (sabotage) edit('supervisor.js', (code) => withDefect(code, sabotage));
}

/** Of two declarations of a function, the later one counts. */
function withDefect(code, sabotage) {
  const defect = SABOTAGE[sabotage];
  if (!defect) throw new Error(`--break takes one of: ${Object.keys(SABOTAGE).join(', ')}.`);
  const [declaration] = /function \w+\(/.exec(defect);
  if (!code.includes(declaration)) throw new Error(`The supervisor has no ${declaration}) to break.`);
  return `${code}\n${defect}`;
}
