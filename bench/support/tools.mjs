import { join } from 'node:path';
import { findChromium } from '../../dev/editor/find.mjs';
import { ROOT } from '../../dev/sandbox.mjs';

export const standIn = (name) => join(ROOT, 'dev/stand-ins', name);

export function requireChromium() {
  const chromium = findChromium();
  if (chromium) return chromium;
  throw new Error('This measure needs a browser. Install Chromium or Google Chrome, or name one in BELAY_CHROMIUM.');
}
