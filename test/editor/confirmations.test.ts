// What Belay refuses to do, or asks about first.
import { join } from 'node:path';
import { expect } from 'vitest';
import { startAfresh } from '../support/editor/afresh';
import { test } from '../support/editor/fixtures';
import { bash } from '../../dev/scripted-model.mjs';

test('Belay asks for trust, for a confirmation or for a sign-in before it acts', async ({ box, editor }) => {
  await editor.open(box.project, { trust: false, env: { ANTHROPIC_AUTH_TOKEN: undefined } });
  await editor.openView();
  await untrusted({ box, editor });
  await editor.trustWorkspace();
  await startAfresh({ box, editor });
  await bypass({ box, editor });
  await startAfresh({ box, editor });
  await signedOut({ box, editor });
});

/** An untrusted workspace can watch and stop a session, but start none. */
async function untrusted({ box, editor }) {
  await editor.welcome().getByRole('button', { name: 'Manage Workspace Trust' }).waitFor();

  await editor.runCommand('Belay: Run Claude here');
  const refusal = editor.notification('trust the workspace first');
  await refusal.getByRole('button', { name: 'Manage Trust' }).waitFor();
  await editor.screenshot('tree-untrusted');
  await refusal.getByRole('button', { name: 'Manage Trust' }).click();
  await editor.page.getByText('You are in Restricted Mode').waitFor();
  await editor.page.keyboard.press('Escape');
  expect(await box.json('ls')).toEqual([]);

  const id = await box.belay('new', '--name', 'From the shell');
  await box.waitFor(id, 'idle');
  await editor.chooseFromMenu('From the shell', 'Stop');
  await expect.poll(() => editor.outline()).toContain('  From the shell (Stopped)');
  await editor.chooseFromMenu('From the shell', 'Resume');
  await refusal.waitFor();
  expect((await box.session(id)).status).toBe('exited');
}

/** Bypassing permissions needs its setting, and a confirmation for each session. */
async function bypass({ box, editor }) {
  const isOffered = async () => {
    await editor.runCommand('Belay: Run Claude here');
    await editor.pick('In a terminal');
    await editor.quickPickItem('Ask first').waitFor();
    const modes = await editor.quickPickLabels();
    await editor.page.keyboard.press('Escape');
    return modes.includes('Bypass permissions');
  };
  expect(await isOffered()).toBe(false);

  editor.configure({ 'belay.allowBypassPermissions': true });
  await expect.poll(isOffered).toBe(true);
  await editor.run('In a terminal', 'Bypass permissions');
  await editor.dialog().getByText('Bypass all permission prompts?').waitFor();
  await editor.screenshot('terminal-bypass');
  await editor.answerDialog('Cancel');
  expect(await box.json('ls')).toEqual([]);

  await editor.run('In a terminal', 'Bypass permissions');
  await editor.answerDialog('Bypass Permissions');
  await editor.terminal().waitFor();
  expect(await box.json('ls')).toMatchObject([{ kind: 'terminal', permissionMode: 'bypassPermissions' }]);

  await editor.runCommand('Belay: Run Claude here');
  expect((await editor.quickPickLabels())[0]).toBe('In a terminal');
  await editor.pick('In a terminal');
  await editor.quickPickItem('Ask first').waitFor();
  expect((await editor.quickPickLabels())[0]).not.toBe('Bypass permissions');
  await editor.page.keyboard.press('Escape');
}

/** Signed out, Continue on Phone moves nothing. A move to a terminal first asks about tasks and trust. */
async function signedOut({ box, editor }) {
  const id = await box.start('Stay');
  const { pid } = await box.waitFor(id, 'idle');
  await editor.chooseFromMenu('Stay', 'Continue on Phone');
  await editor.notification('stays where it is').getByRole('button', { name: 'Sign In' }).waitFor();
  await editor.screenshot('move-signed-out');
  expect(await box.session(id)).toMatchObject({ kind: 'direct', status: 'idle', pid, movingTo: null });

  box.model.script('Serve', bash('sleep 600', { run_in_background: true, description: 'Dev server' }));
  await box.turn(id, 'Serve');
  await editor.chooseFromMenu('Stay', 'Continue in Terminal');
  await editor.dialog().getByText('Stay: Dev server').waitFor();
  await editor.screenshot('move-tasks');
  await editor.answerDialog('Move Anyway');
  await editor.dialog().getByText('Let Claude Code trust this folder?').waitFor();
  await editor.screenshot('move-trust');
  expect(await box.session(id)).toMatchObject({ kind: 'direct', pid, movingTo: null });
  await editor.answerDialog('Trust and Continue');
  await editor.terminalShows('Done.');
  expect(JSON.parse(box.read(join(box.home, '.claude.json'))).remoteDialogSeen).toBeUndefined();
}
