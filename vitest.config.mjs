import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import LongestFirst from './test/support/longest-first.mjs';

const project = (name, options) => ({ test: { name, include: [`test/${name}/**/*.test.ts`], ...options } });
const BUILD = 'test/support/build-once.mjs';
/** For tests that mock no module. Files share a worker, which then loads Belay and Playwright only once. */
const shared = { isolate: false };
const built = { ...shared, globalSetup: BUILD, testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    reporters: ['default', './test/support/slowest-files.mjs'],
    // A test spends part of its time waiting, so it takes more files than cores to keep the cores busy.
    maxWorkers: availableParallelism() + 1,
    // Optimising SQLite's WebAssembly costs more than it saves in a test.
    execArgv: ['--liftoff-only'],
    sequence: { sequencer: LongestFirst },
    projects: [
      project('editor', {
        ...built,
        globalSetup: [BUILD, 'test/support/editor/setup.mjs'],
        // Each look is a round trip to the browser.
        expect: { poll: { timeout: 60_000, interval: 200 } },
        // Each wait has its own limit, and a test has many.
        testTimeout: 600_000,
      }),
      project('integration', built),
      project('panel', { ...built, expect: { poll: { timeout: 60_000 } } }),
      project('unit/supervisor', { ...shared, testTimeout: 60_000 }),
      project('unit', { exclude: ['test/unit/supervisor/**'], testTimeout: 60_000 }),
    ],
  },
});
