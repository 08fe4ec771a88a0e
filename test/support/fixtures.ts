import { test as base, inject } from 'vitest';
import { Box } from './box';

/** A test with a sandbox, `box`, whose processes are ended afterwards whether or not it passes. */
export const test = base.extend<{ box: Box }>({
  // eslint-disable-next-line no-empty-pattern -- Vitest reads the pattern to find a fixture's dependencies.
  box: async ({}, use) => {
    const box = await Box.create(inject('dist'));
    await use(box);
    await box.dispose();
  },
});
