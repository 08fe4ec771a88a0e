import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { backgroundClaude } from '../support/background-claude.mjs';
import { median, repeat } from '../support/sampling.mjs';
import { privateMib, processorShare } from '../support/usage.mjs';

const SESSIONS = 20;
const TURNS = 1_000;
/** V8 gives memory back some seconds after the last work. */
const SETTLE_MS = 15_000;
const WATCH_MS = 15_000;

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect();
  const service = await backgroundClaude(workshop);
  const server = startEmptyServer(machine);
  await service.launch();
  await machine.watchList();
  const ids = await machine.populate(SESSIONS);

  await pause(SETTLE_MS);
  const share = await processorShare(await machine.ownPids(), WATCH_MS);
  const keeper = { name: 'Memory of an idle keeper', unit: 'MiB', value: medianMib(await machine.keeperPids()) };
  const [empty, host, before] = [
    privateMib(server.pid),
    medianMib(service.hostPids()),
    privateMib(machine.supervisorPid),
  ];

  await repeat(TURNS / SESSIONS, (turn) => Promise.all(ids.map((id) => machine.turn(id, `Turn ${turn}`))));
  await pause(SETTLE_MS + WATCH_MS);
  const after = privateMib(machine.supervisorPid);
  return [
    { ...keeper, baseline: ['empty Node server', empty], maxRatio: 1.4 },
    { ...keeper, baseline: ["`claude --bg`'s host", host] },
    { name: 'Memory of the supervisor, 20 sessions', unit: 'MiB', value: before, max: 64 },
    { name: 'The same after 1,000 turns', unit: 'MiB', value: after, baseline: ['before', before], maxRatio: 1.1 },
    { name: 'Idle share of a core, 20 sessions', unit: '%', value: share, max: 0.5 },
  ];
}

const medianMib = (pids) => median(pids.map(privateMib));

function startEmptyServer({ root, env }) {
  const script = 'require("net").createServer().listen(process.argv[1])';
  return spawn(process.execPath, ['-e', script, join(root, 'empty.sock')], { env, stdio: 'ignore' });
}
