// Each way of shipping Belay is made from a checkout of its own, which is deleted before anything runs.
import { execFile } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { forShell } from '../../dev/run.mjs';
import { Home } from '../../src/system/state/home';
import { recordConsent } from '../../src/supervisor/claude/consent';
import { copyCheckout, npm } from '../support/checkout';
import { test } from '../support/editor/fixtures';
import { say } from '../../dev/scripted-model.mjs';

/** Each look starts the installed command. */
const EACH_SECOND = { interval: 1000 };

function commandAt(path, box, env = box.env) {
  const run = promisify(execFile);
  return async (...args) => (await run(...forShell([path, ...args], { cwd: box.project, env }))).stdout.trim();
}

/** Installs the package into an empty project, and gives its `belay` command with a state folder of its own. */
async function installBelay(box, source) {
  const project = box.makeFolder('user');
  writeFileSync(join(project, 'package.json'), '{}');
  await npm(project, 'install', source);
  expect(readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['belay']);
  return commandAt(join(project, 'node_modules/.bin/belay'), box, { ...box.env, BELAY_HOME: join(project, 'state') });
}

/** A terminal is idle only once its PTY runs `claude`, and a hook has reported back through the launcher. */
async function expectIdle(belay, kinds) {
  const states = async () => JSON.parse(await belay('ls', '--json')).map(({ kind, status }) => `${kind} ${status}`);
  await expect.poll(states, EACH_SECOND).toEqual(kinds.map((kind) => `${kind} idle`));
}

async function expectCommandToWork(box, belay) {
  box.model.script('Hello', say('Hello back'));
  const id = await belay('new');
  await belay('send', id, 'Hello');
  await expect.poll(() => belay('show', id), EACH_SECOND).toContain('Hello back');
  await belay('new', '--kind', 'terminal', '--trust');
  await expectIdle(belay, ['direct', 'terminal']);
}

test('belay runs when installed from a git URL', async ({ box }) => {
  const checkout = await copyCheckout(box, ['@anthropic-ai/claude-code', '@vscode/vsce']);
  const belay = await installBelay(box, `git+${pathToFileURL(checkout)}`);
  rmSync(checkout, { recursive: true });
  await expectCommandToWork(box, belay);
});

test('the .vsix and the npm package each run a Direct and a terminal session', async ({ box, editor }) => {
  const checkout = await copyCheckout(box);
  const [vsix, packs] = [join(box.root, 'belay.vsix'), box.makeFolder('packs')];
  await npm(checkout, 'run', 'package', '--', '--out', vsix);
  await npm(checkout, 'pack', '--pack-destination', packs);
  rmSync(checkout, { recursive: true });

  box.model.script('Are you there', say('In the panel'));
  await recordConsent(box.env, box.project, false);
  await editor.open(box.project, { vsix });
  await editor.runClaudeHere();
  await editor.send('Are you there');
  await editor.conversation().getByText('In the panel').waitFor();
  await editor.run('In a terminal');
  await expectIdle(commandAt(new Home(box.belayHome).launcher, box), ['direct', 'terminal']);
  await editor.quit();

  await expectCommandToWork(box, await installBelay(box, join(packs, readdirSync(packs)[0])));
});
