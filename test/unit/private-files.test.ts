import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isPrivate } from '../../src/extension/editor/private-files';
import { scratchFolder } from '../support/scratch';

const editor = vi.hoisted(() => ({ folder: '', exclude: { files: {}, search: {} }, trusted: true }));
vi.mock('vscode', () => ({
  Uri: { file: (fsPath) => ({ scheme: 'file', fsPath }) },
  workspace: {
    get isTrusted() {
      return editor.trusted;
    },
    textDocuments: [],
    getConfiguration: (section) => ({ get: () => editor.exclude[section] }),
    getWorkspaceFolder: ({ fsPath }) => (fsPath.startsWith(editor.folder) ? { uri: { fsPath: editor.folder } } : null),
  },
}));

function project(files: Record<string, string>) {
  const folder = (editor.folder = realpathSync(scratchFolder()));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const session = { folder, cwd: folder, ruleSources: { configDir: join(folder, 'config'), ofArguments: [] } };
  const hidden = async (names: string[]) => {
    const asked = names.map((name) => isPrivate({ scheme: 'file', fsPath: join(folder, name) }, session));
    return (await Promise.all(asked)).flatMap((is, at) => (is ? names[at] : []));
  };
  return { folder, hidden };
}

test('a file that is excluded, denied or ignored is private, also through a link', async () => {
  const rules = { permissions: { deny: ['Bash(rm *)', 'Read(denied/**)', 7], ask: ['Read(ask.md)'] } };
  const { folder, hidden } = project({
    '.gitignore': 'local.json\r\nout/\r\n:odd\r\n',
    '.claude/settings.json': `\ufeff${JSON.stringify(rules)}`,
    '.claude/settings.local.json': '{ not JSON',
    'local.json': '',
    'out/a.js': '',
  });
  execFileSync('git', ['init', '--quiet', folder]);
  symlinkSync('local.json', join(folder, 'link.json'));
  symlinkSync('out', join(folder, 'linked'));
  editor.exclude = {
    files: { '**/hidden': true, 'shown.ts': false, '**/*.js': { when: '$(basename).ts' } },
    search: { '{dist,build}/': true, '.claude/worktrees': true },
  };
  const secret = [
    ...['local.json', 'out/a.js', ':odd', 'link.json', 'linked/a.js'],
    ...['denied/a.ts', 'ask.md', 'src/hidden/a.ts', 'build/a.ts'],
  ];
  expect(
    await hidden([...secret, 'src/é a.ts', 'shown.ts', 'main.js', 'src/build/a.ts', '.claude/worktrees/w/a.ts']),
  ).toEqual(secret);
});

test.for([
  ['the checkout', '', ''],
  ['a subfolder of the checkout', 'app', 'app'],
  ['the worktree', '.claude/worktrees/w', ''],
])("in a window on %s, a worktree's files are excluded as the project's are", async ([, opened, inner]) => {
  const { folder, hidden } = project({});
  editor.folder = join(folder, opened);
  editor.exclude = { files: { vault: true }, search: { '**/.claude/worktrees': true } };
  const names = ['vault/a.ts', 'a.ts', 'src/vault/a.ts'].map((name) => join('.claude/worktrees/w', inner, name));
  expect(await hidden(names)).toEqual([names[0]]);
});

test('credentials are private outside git too, and everything is in Restricted Mode', async () => {
  const { folder, hidden } = project({});
  const secret = [
    ...['.env', 'api/.env.production', '.envrc', 'prod.env', 'server.KEY', '.ssh/config', '.aws/credentials'],
    ...['.npmrc', '.netrc', 'id_rsa', 'keys/id_ed25519_work', '.git-credentials', 'secrets.yaml', 'prod.tfvars'],
  ];
  expect(
    await hidden([...secret, '.env.example', 'env.ts', 'id_rsa.pub', 'credentials.ts', 'secrets/index.ts']),
  ).toEqual(secret);
  const untitled = (fsPath) => isPrivate({ scheme: 'untitled', fsPath }, { folder, cwd: folder });
  expect([await untitled('Untitled-1'), await untitled(join(folder, '.env'))]).toEqual([false, true]);
  editor.trusted = false;
  expect(await hidden(['env.ts'])).toEqual(['env.ts']);
});
