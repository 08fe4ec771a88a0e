import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { install } from '../../src/client/install';
import { Home } from '../../src/system/state/home';
import { nodeRecordPath } from '../../src/system/state/runtime';
import { scratchFolder } from '../support/scratch';

test('an old window whose Node was pruned leaves a good record alone', ({ onTestFinished }) => {
  const bundles = scratchFolder();
  writeFileSync(join(bundles, 'build.json'), JSON.stringify({ version: '1.0.0', builtAt: 1 }));
  const installation = { home: new Home(scratchFolder()), bundles, nodePath: '' };
  const good = process.execPath;
  install(installation);
  const pruned = vi.spyOn(process, 'execPath', 'get').mockReturnValue(join(bundles, 'pruned'));
  onTestFinished(() => pruned.mockRestore());
  install(installation);
  expect(readFileSync(nodeRecordPath(installation.home), 'utf8')).toBe(good);
  expect(() => install({ ...installation, nodePath: process.execPath })).toThrow('belay.nodePath');
});
