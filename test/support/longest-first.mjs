// A Vitest sequencer that starts the long files first, so that no core waits for the last one at the end.
import { statSync } from 'node:fs';
import { BaseSequencer } from 'vitest/node';

/** Long for their size. */
const FIRST = /\/(chaos|release|api-failures)\.test\.ts$/;

/**
 * The part of the run over which a project's files start. Editors keep both cores busy while integration tests often
 * wait, so those two go side by side. The short files of the other projects fill the end.
 */
const SPANS = { editor: [0, 0.5], integration: [0, 1] };
const LAST = [1, 2];

/** Within a project it goes by size: a fresh clone has no recorded times. */
export default class LongestFirst extends BaseSequencer {
  sort(files) {
    const size = ({ moduleId }) => (FIRST.test(moduleId) ? Number.MAX_SAFE_INTEGER : statSync(moduleId).size);
    const placed = this.ctx.projects.flatMap((project, index) => {
      const own = files.filter((file) => file.project === project).toSorted((a, b) => size(b) - size(a));
      const [from, to] = SPANS[project.name] ?? LAST.map((bound) => bound + index);
      return own.map((file, rank) => ({ file, at: from + ((to - from) * rank) / own.length }));
    });
    return placed.toSorted((a, b) => a.at - b.at).map(({ file }) => file);
  }
}
