import { lstatSync, mkdirSync, rmdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SetPermissionMode } from '../../src/protocol/direct';
import { bridgeSpawns, playBridge } from '../support/bridges';
import { test } from '../support/fixtures';
import { bash } from '../support/scripted-model.mjs';

const configOf = (box) => join(box.home, '.claude.json');
const newBridge = (box, ...more) => box.run(['new', '--kind', 'server', ...more]);

test('nothing is written, and no bridge starts, before the user agrees', async ({ box }) => {
  playBridge(box);
  const before = box.read(configOf(box));
  expect(await newBridge(box)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('--trust') });
  expect([box.read(configOf(box)), bridgeSpawns(box), await box.json('ls')]).toEqual([before, [], []]);
});

test("agreeing keeps every other key, the file's layout, its mode and a link to it", async ({ box }) => {
  playBridge(box);
  const real = join(box.makeFolder('dotfiles'), 'claude.json');
  const config = { theme: 'dünkel', projects: { [box.project]: { allowedTools: ['Bash'] }, '/other': { x: 1 } } };
  const format = (value) => JSON.stringify(value, undefined, '\t').replaceAll('\n', '\r\n') + '\r\n';
  writeFileSync(real, '\ufeff' + format(config), { mode: 0o640 });
  rmSync(configOf(box));
  symlinkSync(real, configOf(box));
  symlinkSync(box.project, join(box.root, 'link'));

  expect((await newBridge(box, '--trust', join(box.root, 'link'))).code).toBe(0);
  Object.assign(config.projects[box.project], { hasTrustDialogAccepted: true });
  expect(box.read(real)).toBe(format({ ...config, remoteDialogSeen: true }));
  expect([lstatSync(configOf(box)).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o640]);

  expect((await newBridge(box, box.makeFolder('my projé/plain'))).code).toBe(0);
  box.makeFolder('my projé/repository/.git');
  expect((await newBridge(box, 'repository')).stderr).toContain('--trust');
});

test("it waits for claude's lock, and keeps what was written under it", async ({ box }) => {
  playBridge(box);
  await box.belay('status');
  mkdirSync(`${configOf(box)}.lock`);
  const starting = newBridge(box, '--trust');
  await box.belay('ls');
  expect(box.read(configOf(box))).not.toContain('remoteDialogSeen');
  writeFileSync(configOf(box), '{"written":"under the lock"}');
  rmdirSync(`${configOf(box)}.lock`);
  expect((await starting).code).toBe(0);
  expect(JSON.parse(box.read(configOf(box)))).toMatchObject({ written: 'under the lock', remoteDialogSeen: true });
});

test.for(['{"cut": ', '', '[]', '{"projects": 3}'])(
  'the file %j is left alone, with a message',
  async (text, { box }) => {
    writeFileSync(configOf(box), text);
    expect(await newBridge(box, '--trust')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('was left alone'),
    });
    expect(box.read(configOf(box))).toBe(text);
  },
);

test('bypassPermissions needs the setting at every spawn and switch, and one confirmation', async ({ box }) => {
  // As root, claude bypasses only in a sandbox.
  box.env.IS_SANDBOX = '1';
  const bypass = ['new', '--permission-mode', 'bypassPermissions'];
  expect((await box.run([...bypass, '--yes'])).stderr).toContain('belay.allowBypassPermissions');
  expect((await box.run(['new', '--', '--dangerously-skip-permissions'])).stderr).toContain('cannot pass');
  await box.configure({ allowBypassPermissions: true });
  expect((await box.run(bypass)).stderr).toContain('--yes');

  box.model.script('go', bash('echo ran >> ran.txt'));
  const id = await box.belay(...bypass, '--yes');
  await box.belay('restart', id);
  await box.turn(id, 'go');
  const other = await box.belay('new');
  const client = await box.connect();
  const request = { id: other, mode: 'bypassPermissions' };
  await expect(client.call(SetPermissionMode, request)).rejects.toMatchObject({ code: 'needs-confirmation' });
  await client.call(SetPermissionMode, { ...request, confirmed: true });
  await box.turn(other, 'go');
  expect(box.read('ran.txt')).toBe('ran\nran\n');

  await box.configure({ allowBypassPermissions: false });
  await expect(client.call(SetPermissionMode, request)).rejects.toMatchObject({ code: 'bypass-disabled' });
  expect((await box.run(['restart', id])).stderr).toContain('belay.allowBypassPermissions');
  expect((await box.session(id)).status).toBe('idle');
});
