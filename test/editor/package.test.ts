import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';

test('the installed package has no sources, credits what it bundles, and keeps its run bits', () => {
  const extensions = join(inject('template'), 'extensions');
  const [name] = readdirSync(extensions).filter((entry) => entry.startsWith('belay.'));
  const installed = join(extensions, name);

  const files = readdirSync(installed, { recursive: true, encoding: 'utf8' });
  expect(files.filter((file) => /node_modules|\.(tsx?|map|pdb)$/.test(file))).toEqual([]);

  const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  const credited = [...notices.matchAll(/^-{80}\n\n(\S+)/gm)].map(([, name]) => name);
  expect(credited).toEqual(expect.arrayContaining(['@vscode/codicons', 'node-pty', 'preact', 'sql.js', 'zod']));
  expect(credited.filter((name) => name.startsWith('@anthropic-ai/'))).toEqual([]);

  // Windows has no run bit to look at.
  if (process.platform === 'win32') return;
  const helper = statSync(join(installed, 'dist/pty/prebuilds/darwin-arm64/spawn-helper'));
  expect(helper.mode & 0o100).toBe(0o100);
});
