// A Vitest sequencer that starts the long files first, so that no core waits for the last one at the end.
import { statSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

/** Long for their size. */
const FIRST = /chaos\.test\.ts$/;

/** Goes by the order of the projects in the configuration, then by size: a fresh clone has no recorded times. */
export default class LongestFirst extends BaseSequencer {
  sort(files) {
    const rank = ({ project }) => this.ctx.projects.indexOf(project);
    const size = ({ moduleId }) => (FIRST.test(moduleId) ? Infinity : statSync(moduleId).size);
    return files.toSorted((a, b) => rank(a) - rank(b) || size(b) - size(a));
  }
}
