import { defineConfig } from 'vitest/config';

const BUILD = 'test/support/build-once.mjs';

export default defineConfig({
  test: {
    reporters: ['default', './test/support/slowest-files.mjs'],
    projects: [
      { test: { name: 'unit', include: ['test/unit/**/*.test.ts'], testTimeout: 60_000 } },
      {
        test: {
          name: 'integration',
          include: ['test/integration/**/*.test.ts'],
          globalSetup: BUILD,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'panel',
          include: ['test/panel/**/*.test.ts'],
          globalSetup: BUILD,
          expect: { poll: { timeout: 60_000 } },
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'editor',
          include: ['test/editor/**/*.test.ts'],
          globalSetup: [BUILD, 'test/support/editor/setup.mjs'],
          // An editor and its browser want the machine to themselves.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          expect: { poll: { timeout: 60_000 } },
          testTimeout: 300_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
