import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../dev/until.mjs';
import { TerminalViewer } from '../support/product.ts';
import { median, repeat } from '../support/sampling.mjs';
import { standIn } from '../support/tools.mjs';
import { privateMib } from '../support/usage.mjs';

const SIZE = { columns: 120, rows: 30 };
/** Of 100 MB each. Memory takes a few of them to climb and fall once. */
const FLOODS = 12;

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect({ BELAY_CLAUDE: standIn('terminal-program.mjs') });
  const id = await machine.create({ kind: 'terminal', size: SIZE });
  const [stalled, reading] = [0, 1].map(() => new TerminalViewer(machine.client, id, SIZE));
  await new Promise((attached) => stalled.watch('', () => new Promise(() => attached())));
  // It ends with the client.
  await new Promise((started) =>
    reading.watch('', async (data) => data.includes('started') && started()).catch(() => {}),
  );

  const [{ keeperPid }] = await machine.sessions();
  const over = join(machine.project, 'flood-over');
  const floods = await repeat(FLOODS, async () => {
    const samples = [];
    reading.type('F');
    await until(() => {
      samples.push({ keeper: privateMib(keeperPid), supervisor: privateMib(machine.supervisorPid) });
      return existsSync(over);
    });
    rmSync(over);
    return samples;
  });

  return ['keeper', 'supervisor'].map((owner) => {
    // Medians, since memory climbs and falls between collections.
    const during = (some) => median(some.flat().map((sample) => sample[owner]));
    return {
      name: `Memory of the ${owner}, 600 to 1,200 MB past a stalled viewer`,
      unit: 'MiB',
      value: during(floods.slice(FLOODS / 2)),
      baseline: ['first 600 MB', during(floods.slice(0, FLOODS / 2))],
      maxRatio: 1.2,
    };
  });
}
