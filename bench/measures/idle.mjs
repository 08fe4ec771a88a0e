import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { backgroundClaude } from '../support/background-claude.mjs';
import { median, repeat } from '../support/sampling.mjs';
import { privateMib, processorShare } from '../support/usage.mjs';

const SESSIONS = 20;
const TURNS = 1_000;
/** V8 gives memory back up to 20 s after the last work. */
const SETTLE_MS = 25_000;
const WATCH_MS = 30_000;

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
  const atRest = [
    { ...keeper, baseline: ['empty Node server', privateMib(server.pid)], maxRatio: 1.4 },
    { ...keeper, baseline: ["`claude --bg`'s host", medianMib(service.hostPids())] },
    { name: 'Idle share of a core, 20 sessions', unit: '%', value: share, max: 0.5 },
    {
      name: 'Memory of the supervisor, 20 idle sessions',
      unit: 'MiB',
      value: privateMib(machine.supervisorPid),
      max: 64,
    },
  ];

  const viewers = await machine.viewAll(ids);
  const samples = await repeat(TURNS / SESSIONS, async () => {
    await Promise.all(viewers.map((viewer) => viewer.turn()));
    return privateMib(machine.supervisorPid);
  });
  const peak = { name: 'Its peak over 1,000 turns', unit: 'MiB', value: Math.max(...samples) };
  const firstHalf = Math.max(...samples.slice(0, samples.length / 2));
  return [...atRest, { ...peak, max: 64 }, { ...peak, baseline: ['first 500', firstHalf], maxRatio: 1.1 }];
}

const medianMib = (pids) => median(pids.map(privateMib));

function startEmptyServer({ root, env }) {
  const script = 'require("net").createServer().listen(process.argv[1])';
  return spawn(process.execPath, ['-e', script, join(root, 'empty.sock')], { env, stdio: 'ignore' });
}
