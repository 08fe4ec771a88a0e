// The chaos run's copy of the product: as built, plus a way to cut its sockets and, on request, a defect.
// Its sessions fall asleep after a second.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const CUT_SIGNAL = 'SIGUSR2';
const SLEEP_DEFAULT = /(?<=sleepAfterMinutes:count\d*\()60/;

/** No system call cuts another process's Unix socket, so each listener drops its own connections on a signal. */
const CUTTER = `{
  const sockets = new Set();
  (globalThis.accepted = require('node:diagnostics_channel').channel('net.server.socket')).subscribe(({ socket }) =>
    sockets.add(socket.once('close', () => sockets.delete(socket))));
  process.on('${CUT_SIGNAL}', () => sockets.forEach((socket) => socket.destroy()));
}`;

/** Each replaces one function of the supervisor. They show that the checker notices a broken product. */
export const SABOTAGE = {
  forget: 'function planRecovery() { return []; }',
  repeat: `function planRecovery({ messages }) {
    return messages.map(({ content }) => messageInput(crypto.randomUUID(), content));
  }`,
  abandon: 'async function endRunProcesses() {}',
  approve: `function decisionOf({ input }) { return { behavior: 'allow', updatedInput: input }; }`,
  mumble: 'function joinAppends(changes) { return changes.filter((change, i) => change.op !== "append" || i % 2); }',
  boast: `function endedBy(state, result) { return ending(state, 'done', result.result); }`,
  quit: 'function waitBetweenTurns() {}',
};

export function copyBuild(from, to, sabotage) {
  cpSync(from, to, { recursive: true });
  const edit = (name, change) => writeFileSync(join(to, name), change(readFileSync(join(to, name), 'utf8')));
  for (const name of ['supervisor.js', 'keeper.js']) edit(name, (code) => `"use strict";${CUTTER}\n${code}`);
  edit('supervisor.js', withQuickSleep);
  if (sabotage) edit('supervisor.js', (code) => withDefect(code, sabotage));
}

/** A copy of a build that counts as newer. */
export function updateBuild(from, to) {
  cpSync(from, to, { recursive: true });
  const build = JSON.parse(readFileSync(join(from, 'build.json'), 'utf8'));
  writeFileSync(join(to, 'build.json'), JSON.stringify({ ...build, builtAt: build.builtAt + 1 }));
}

function withQuickSleep(code) {
  if (!SLEEP_DEFAULT.test(code)) throw new Error(`The supervisor has no ${SLEEP_DEFAULT} to shorten.`);
  return code.replace(SLEEP_DEFAULT, '0.02');
}

/** Of two declarations of a function, the later one counts. */
function withDefect(code, sabotage) {
  const defect = SABOTAGE[sabotage];
  if (!defect) throw new Error(`--break takes one of: ${Object.keys(SABOTAGE).join(', ')}.`);
  const [declaration] = /function \w+\(/.exec(defect);
  if (!code.includes(declaration)) throw new Error(`The supervisor has no ${declaration}) to break.`);
  return `${code}\n${defect}`;
}
