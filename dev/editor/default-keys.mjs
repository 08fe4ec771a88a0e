// Writes test/fixtures/vscode-keys.json: every key that the editor binds by default, on each platform.
// The workbench takes its platform from the browser's user agent, so one code-server can list all three.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import JSON5 from 'json5';
import { ROOT, Sandbox } from '../sandbox.mjs';
import { findTestEditor } from './find.mjs';
import { createLauncher } from './launchers.mjs';
import { Profile, QUIET_SETTINGS } from './profile.mjs';
import { Window } from './window.mjs';

const SYSTEMS = { linux: 'X11; Linux x86_64', win: 'Windows NT 10.0; Win64; x64', mac: 'Macintosh; Intel Mac OS X 14' };

const program = await findTestEditor();
if (program.kind !== 'code-server') throw new Error('This needs code-server. Name one in BELAY_EDITOR.');
const box = await Sandbox.create();
try {
  const profile = new Profile(program, box.makeFolder('editor'), { ...box.env, EXTENSIONS_GALLERY: '{}' });
  const settings = { 'chat.disableAIFeatures': false, 'security.workspace.trust.enabled': false };
  profile.writeSettings({ ...QUIET_SETTINGS, ...settings });
  const { page, quit } = await createLauncher(profile)(box.project);
  const keys = {};
  for (const platform of Object.keys(SYSTEMS)) {
    keys[platform] = [...new Set([...(await ofWorkbench(page, platform)), ...ofBuiltInExtensions(platform)])].sort();
  }
  await quit();
  const lines = Object.entries(keys).map(([platform, list]) => `"${platform}": ${JSON.stringify(list)}`);
  writeFileSync(join(ROOT, 'test/fixtures/vscode-keys.json'), `{\n${lines.join(',\n')}\n}\n`);
} finally {
  await box.dispose();
}

async function ofWorkbench(page, platform) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send('Emulation.setUserAgentOverride', { userAgent: `Mozilla/5.0 (${SYSTEMS[platform]}) Chrome/140` });
  await page.reload();
  const window = new Window();
  await window.attach(page);
  await window.runCommand('Preferences: Open Default Keyboard Shortcuts (JSON)');
  await page.locator('.view-line', { hasText: '"key"' }).first().click();
  await page.keyboard.press(platform === 'mac' ? 'Meta+A' : 'Control+A');
  await page.keyboard.press('ControlOrMeta+C');
  const bindings = JSON5.parse(await window.clipboard());
  await window.runCommand('View: Close All Editors');
  return bindings.map(({ key }) => key);
}

/** From their manifests, since the list has them only once they have loaded. */
function ofBuiltInExtensions(platform) {
  const folder = join(program.cli.at(-1), '../../../lib/vscode/extensions');
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== 'node_modules')
    .flatMap(({ name }) => JSON.parse(readFileSync(join(folder, name, 'package.json'))).contributes?.keybindings ?? [])
    .flatMap((binding) => (binding[platform] ?? binding.key)?.toLowerCase() ?? []);
}
