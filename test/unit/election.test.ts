import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listPaths } from '../../src/system/files';
import { generationPath } from '../../src/system/state/generations';
import { Home } from '../../src/system/state/home';
import { standForElection } from '../../src/supervisor/election';

vi.mock('node:fs', { spy: true });

test('with a full disk, one supervisor after another is still elected', async () => {
  const home = new Home(mkdtempSync(join(tmpdir(), 'belay-')));
  onTestFinished(() => rmSync(home.root, { recursive: true }));
  home.prepare();
  const build = { version: '1.0.0', builtAt: 1 };
  await standForElection(home, build);

  // A disk with room for the files that it has now, and for no more.
  const { writeFileSync: write } = await vi.importActual<typeof import('node:fs')>('node:fs');
  const room = listPaths(home.run).length;
  vi.mocked(writeFileSync).mockImplementation((path, ...rest) => {
    if (!existsSync(path) && listPaths(home.run).length >= room) throw Object.assign(new Error(), { code: 'ENOSPC' });
    write(path, ...rest);
  });
  for (const generation of [1, 2, 3]) {
    writeFileSync(generationPath(home, generation), 'its owner is dead');
    expect((await standForElection(home, build))?.generation).toBe(generation + 1);
  }
});
