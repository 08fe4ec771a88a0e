// A Vitest reporter that ends a run with its ten slowest files.
import { relative } from 'node:path';

const SHOWN = 10;

export default class SlowestFiles {
  onTestRunEnd(modules) {
    const files = modules.map((module) => ({ path: relative('.', module.moduleId), ms: module.diagnostic().duration }));
    const slowest = files.sort((a, b) => b.ms - a.ms).slice(0, SHOWN);
    console.log('Slowest files:');
    for (const { path, ms } of slowest) console.log(`${(ms / 1000).toFixed(1).padStart(8)} s  ${path}`);
  }
}
