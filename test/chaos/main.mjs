// `npm run chaos -- --seed N [--faults N] [--break RULE]`. docs/survival.md describes the method.
import { parseArgs } from 'node:util';
import build from '../../dev/build.mjs';
import { runRound } from './round.mjs';

/** A round starts on a fresh machine, so that a conversation stays within one page of history. */
const ROUND_FAULTS = 100;

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '200' },
    break: { type: 'string' },
  },
});
const [seed, faults] = [Number(values.seed), Number(values.faults)];
if (!Number.isInteger(seed) || !Number.isInteger(faults) || faults < 1) {
  console.error('--seed and --faults take whole numbers, and there must be at least one fault.');
  process.exit(2);
}

let dist;
process.once('exit', build({ provide: (_, folder) => (dist = folder) }));
const stopping = new AbortController();
process.once('SIGINT', () => stopping.abort());

const totals = {};
for (let round = 0; round * ROUND_FAULTS < faults && !stopping.signal.aborted; round++) {
  const { violations, counts, evidence } = await runRound({
    dist,
    seed: `${seed}/${round}`,
    faults: Math.min(ROUND_FAULTS, faults - round * ROUND_FAULTS),
    sabotage: values.break,
    enough: () => stopping.signal.aborted,
  });
  for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  console.log(`Seed ${seed}, round ${round + 1}: ${counts.faults} faults, ${violations.length} violations`);
  for (const { rule, detail } of violations) console.log(`  ${rule}: ${detail}`);
  if (violations.length === 0) continue;
  if (evidence) console.log(`  Its files are in ${evidence}`);
  process.exitCode = 1;
}
console.table(totals);
