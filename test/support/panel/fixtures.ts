import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium, type BrowserContext } from 'playwright-core';
import { expect } from 'vitest';
import { findChromium, NO_CHROMIUM } from '../../../dev/editor/find.mjs';
import { test as base } from '../fixtures';
import { StandInWindow } from './stand-in';

/** About what an editor's window leaves for the panel. */
const VIEWPORT = { width: 930, height: 710 };

/** A test with `box` and a `panel`, not yet open, in the file's one browser. A failure leaves a picture of it. */
export const test = base.extend<{ browser: BrowserContext; panel: StandInWindow }>({
  browser: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads the pattern to find a fixture's dependencies.
    async ({}, use) => {
      const executablePath = findChromium();
      if (!executablePath) throw new Error(NO_CHROMIUM);
      const home = mkdtempSync(join(tmpdir(), 'belay-browser-'));
      const { PATH, SystemRoot } = process.env;
      const env = { PATH, SystemRoot, HOME: home, TEMP: home };
      // Each test gets a tab of this one window. A window of its own would cost it a second of processor time.
      const options = { executablePath, args: ['--disable-gpu'], env, viewport: VIEWPORT };
      const browser = await chromium.launchPersistentContext(join(home, 'profile'), options);
      await use(browser);
      await browser.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
    { scope: 'file' },
  ],
  panel: async ({ box, browser, task }, use) => {
    const page = await browser.newPage();
    const uncaught = [];
    page.on('pageerror', (error) => uncaught.push(error));
    const panel = new StandInWindow(box, page);
    await use(panel);
    if (task.result?.state === 'fail') {
      await panel.screenshot(`failed/${task.name.replace(/\W+/g, '-')}/panel`).catch(console.error);
    }
    await page.close();
    // Soft, since throwing here would skip the sandbox's clean-up.
    expect.soft(uncaught).toEqual([]);
  },
});
