import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../test/support/until.mjs';
import { TerminalViewer } from '../support/product.ts';
import { standIn } from '../support/tools.mjs';
import { privateMib, procFigure } from '../support/usage.mjs';

const SIZE = { columns: 120, rows: 30 };
const FLOOD_BYTES = 100e6;

export async function measure(workshop) {
  const machine = await (await workshop.machine()).connect({ BELAY_CLAUDE: standIn('terminal-program.mjs') });
  const id = await machine.create({ kind: 'terminal', size: SIZE });
  const [stalled, reading] = [0, 1].map(() => new TerminalViewer(machine.client, id, SIZE));
  await new Promise((attached) => stalled.watch('', () => new Promise(() => attached())));
  // It ends with the client.
  await new Promise((started) =>
    reading.watch('', async (data) => data.includes('started') && started()).catch(() => {}),
  );

  const [{ pid, keeperPid }] = await machine.sessions();
  const samples = [];
  reading.type('F');
  await until(() => {
    const [keeper, supervisor] = [keeperPid, machine.supervisorPid].map(privateMib);
    samples.push({ early: procFigure(pid, 'io', 'wchar') < FLOOD_BYTES / 2, keeper, supervisor });
    return existsSync(join(machine.project, 'flood-over'));
  });

  return ['keeper', 'supervisor'].map((owner) => {
    const peak = (some) => Math.max(...some.map((sample) => sample[owner]));
    return {
      name: `Peak memory of the ${owner}, 100 MB past a stalled viewer`,
      unit: 'MiB',
      value: peak(samples),
      baseline: ['first 50 MB', peak(samples.filter(({ early }) => early))],
      maxRatio: 1.1,
    };
  });
}
