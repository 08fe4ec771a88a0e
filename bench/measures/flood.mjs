import { spawn } from 'node:child_process';
import { openSync, closeSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { numberedWords, say } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';
import { interleave, repeat } from '../support/sampling.mjs';

const QUIET_DELTAS = 50;
const BETWEEN_DELTAS_MS = 10;
/** Enough to outlast the quiet reply. */
const FLOOD_DELTAS = 100_000;

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect();
  const [quiet] = await machine.populate(1);
  machine.model.script('Flood', say(numberedWords(FLOOD_DELTAS, 'f')));
  const { flooded, calm } = await interleave(5, {
    calm: () => quietDelays(machine, quiet),
    flooded: () => quietDelays(machine, quiet, () => startFlood(machine)),
  });
  const name = "A quiet session's delay beside a flood";
  return [{ name, unit: 'ms', value: flooded, baseline: ['no flood', calm], maxRatio: 3 }];
}

/** For each delta of a slow reply, the milliseconds from the model to the viewer. */
async function quietDelays(machine, id, disturb) {
  const gates = Array.from({ length: QUIET_DELTAS + 2 }, gate);
  machine.model.script(
    'Slowly',
    say(numberedWords(gates.length), (index) => gates[index].passed),
  );
  const viewer = await machine.view(id);
  await machine.send(id, 'Slowly');
  gates[0].open();
  await viewer.replied('w0 ');

  const endDisturbance = await disturb?.();
  const delays = await repeat(QUIET_DELTAS, async (index) => {
    const arrived = viewer.replied(`w${index + 1} `);
    await pause(BETWEEN_DELTAS_MS);
    const sent = performance.now();
    gates[index + 1].open();
    await arrived;
    return performance.now() - sent;
  });
  await endDisturbance?.();
  gates.at(-1).open();
  await machine.idle(id);
  return delays;
}

function gate() {
  let open;
  return { passed: new Promise((resolve) => (open = resolve)), open };
}

/** Has another `claude` stream as fast as it can to a viewer of its own, and gives a function that ends it. */
async function startFlood(machine) {
  const [id] = await machine.populate(1);
  const shown = join(machine.root, 'shown');
  const output = openSync(shown, 'w');
  const args = [join(machine.dist, 'cli.js'), 'show', id, '--follow'];
  const viewer = spawn(process.execPath, args, { env: machine.env, stdio: ['ignore', output, 'inherit'] });
  closeSync(output);
  await until(() => statSync(shown).size > 0);
  await machine.send(id, 'Flood');
  await until(() => readFileSync(shown, 'utf8').includes('f0 '));
  return async () => {
    if (readFileSync(shown, 'utf8').includes(`f${FLOOD_DELTAS - 1}`)) throw new Error('The flood ended too soon.');
    viewer.kill();
    await machine.forget(id);
  };
}
