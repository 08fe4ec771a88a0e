// The tree, the status bar, and what "Run Claude here" says when it cannot.
import { spawn } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { generationPath, readClaim } from '../../src/system/state/generations';
import { Home } from '../../src/system/state/home';
import { identify } from '../../src/system/processes';
import { findNode } from '../../src/system/state/runtime';
import { isRunning } from '../../dev/cleanup.mjs';
import { test } from '../support/editor/fixtures';
import { bash, pauseAt, say } from '../../dev/scripted-model.mjs';

/**
 * A new supervisor is normally up within a blink. This gives the next generation to a process that never answers,
 * so that the outage lasts until the function it gives is called.
 */
async function beginOutage(box) {
  const home = new Home(box.belayHome);
  const claim = readClaim(home);
  const silent = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: box.env });
  const next = { ...claim, generation: claim.generation + 1, process: await identify(silent.pid) };
  writeFileSync(generationPath(home, next.generation), JSON.stringify(next));
  process.kill(claim.process.pid, 'SIGKILL');
  return () => silent.kill();
}

test('the tree and the status bar follow a session, once the settings are right', async ({ box, editor }) => {
  await wrongSettings({ box, editor });
  await wholeLife({ box, editor });
});

/** Opens the editor. A setting that is wrong is named, and counts as soon as it is corrected. */
async function wrongSettings({ box, editor }) {
  const nowhere = join(box.root, 'nowhere/claude');
  const settings = {
    'belay.claudePath': nowhere,
    'belay.nodePath': join(box.root, 'nowhere/node'),
    'belay.sleepAfterMinutes': -1,
    'belay.environment': { PORT: 3000, EDITOR: null },
  };
  await editor.open(box.project, { settings, theme: 'light' });
  await editor.openView();
  await expect.poll(() => editor.statusText()).toBe('Belay: disconnected');
  await editor.screenshot('tree-settings');
  expect(await editor.notifications()).toEqual([expect.stringContaining('belay.sleepAfterMinutes is not valid')]);

  editor.configure({ 'belay.nodePath': '' });
  await expect.poll(() => editor.statusText()).toBe('');
  const node = join(box.makeFolder('own'), 'node');
  symlinkSync(process.execPath, node);
  editor.configure({ 'belay.nodePath': node });
  await expect.poll(() => findNode(new Home(box.belayHome))).toBe(node);

  await editor.runCommand('Belay: Run Claude here');
  await editor.pick('Here in VS Code');
  await editor.pick('Ask first');
  const setPath = editor.notification(nowhere).getByRole('button', { name: 'Set Path' });
  await setPath.waitFor();
  await editor.screenshot('tree-claude-missing');
  await setPath.click();

  const setting = editor.page.getByRole('textbox', { name: 'belay.claudePath', exact: true });
  expect(await setting.inputValue()).toBe(nowhere);
  expect(await box.json('ls')).toEqual([]);
  await editor.runCommand('View: Close All Editors');

  // The change of Node shows when the other changes have arrived.
  editor.configure({
    'belay.claudePath': '',
    'belay.sleepAfterMinutes': undefined,
    'belay.nodePath': process.execPath,
  });
  await expect.poll(() => findNode(new Home(box.belayHome))).toBe(process.execPath);
  await editor.clearNotifications();
}

/** The tree and the status bar follow a session from its start until it is forgotten. */
async function wholeLife({ box, editor }) {
  const thinking = pauseAt(1);
  box.model.script('Tie in', [say('Checking the knot', thinking.before), bash('touch knot')], say('On belay'));
  const expectSession = async (row, statusBar) => {
    await expect.poll(() => editor.outline()).toEqual(['my projé', `  ${row}`]);
    await expect.poll(() => editor.statusText()).toBe(statusBar);
  };

  await editor.welcome().getByRole('button', { name: 'Run Claude here' }).click();
  await expect
    .poll(() => editor.quickPickLabels())
    .toEqual(['Here in VS Code', 'In claude.ai / Desktop', 'In a terminal and on my phone', 'In a terminal']);
  await editor.screenshot('tree-welcome');
  await editor.pick('Here in VS Code');
  await editor.pick('Ask first');
  await editor.send('Tie in');
  await expectSession('Tie in (Working)', '1 working');
  thinking.release();
  await expectSession('Tie in (Needs you · $ touch knot)', '1 needs you');
  await editor.prompt('touch knot').waitFor();
  await editor.screenshot('tree-dark');
  await editor.answerPrompt('touch knot', 'Allow');
  await expectSession('Tie in (Idle · On belay)', '1 idle');

  const endOutage = await beginOutage(box);
  await expectSession('Tie in (Idle · On belay)', 'Belay: reconnecting');
  await editor.screenshot('tree-reconnecting');
  endOutage();
  await expectSession('Tie in (Idle · On belay)', '1 idle');

  const [first] = await box.json('ls');
  expect(await editor.menuOf('Tie in')).toEqual(expect.arrayContaining(['Open', 'Restart', 'Stop', 'Kill', 'Forget']));
  await editor.chooseFromMenu('Tie in', 'Stop');
  await expectSession('Tie in (Stopped · On belay)', '');
  expect(isRunning(first.pid)).toBe(false);
  expect(await editor.menuOf('Tie in')).not.toContain('Stop');

  // A new panel, so that the history cannot be left over from the old one.
  await editor.runCommand('View: Close All Editors');
  await editor.tab(/Tie in/).waitFor({ state: 'detached' });
  await editor.chooseFromMenu('Tie in', 'Resume');
  await expectSession('Tie in (Idle · On belay)', '1 idle');
  await editor.chooseFromMenu('Tie in', 'Open');
  await editor.conversation().getByText('On belay').waitFor();
  await editor.send('Climbing');
  await editor.conversation().getByText('You said: Climbing').waitFor();
  expect(JSON.stringify(box.model.requests.at(-1).messages)).toContain('On belay');

  const { pid } = await box.session(first.id);
  await editor.chooseFromMenu('Tie in', 'Forget');
  await editor.dialog().getByRole('button', { name: 'Stop and Forget' }).click();
  await editor.welcome().waitFor();
  expect(await box.json('ls')).toEqual([]);
  expect(isRunning(pid)).toBe(false);
}
