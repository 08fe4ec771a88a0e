// Belay reads Claude Code's permission rules itself, so it is held against what the real `claude` refuses to read.
import { join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { tool } from '../../dev/scripted-model.mjs';
import { isReadLimited } from '../../src/client/read-rules';
import { test } from '../support/fixtures';
import { put } from '../support/panel/steps';

test('the files that Belay takes for denied are those that claude will not read', async ({ box }) => {
  vi.stubEnv('HOME', box.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const deny = (...patterns) => JSON.stringify({ permissions: { deny: patterns.map((one) => `Read(${one})`) } });
  put(box, '../home/.claude/settings.json', deny('~/notes/*.md', '/own.txt', `/${box.project}/absolute.txt`));
  put(box, '.claude/settings.json', deny('./dotted.txt', 'bare.txt', 'secrets/**', '/top.txt', '**/*.crt', 'vault'));
  put(box, '.claude/settings.local.json', deny('my données/*'));
  const args = [
    '--disallowedTools',
    'WebFetch,Read(flag one.txt)',
    'Read(flag-two.txt)',
    `--settings=${deny('s.txt')}`,
  ];
  const denied = [
    ...['../home/notes/a.md', '../home/.claude/own.txt', 'absolute.txt', 'dotted.txt', 'bare.txt', 'deep/bare.txt'],
    ...['secrets/a/b.txt', 'deep/secrets/c.txt', 'top.txt', 'deep/a.crt', 'vault/a.txt', 'my données/a.txt'],
    ...['flag one.txt', 'flag-two.txt', 's.txt', 'deep/dotted.txt'],
  ];
  const files = [...denied, '../home/notes/a.txt', 'own.txt', 'deep/top.txt', 'secrets.txt', 'plain.txt'];
  for (const file of files) put(box, file, `text of <${file}>`);
  box.model.script(
    'Read',
    files.map((file) => tool('Read', { file_path: join(box.project, file) })),
  );
  const id = await box.create({ args: [...args, '--add-dir', box.home] });
  const session = await box.turn(id, 'Read');

  const sent = JSON.stringify(box.model.requests.at(-1));
  expect(files.filter((file) => !sent.includes(`text of <${file}>`))).toEqual(denied);
  expect(files.filter((file) => isReadLimited(join(box.project, file), session))).toEqual(denied);
});
