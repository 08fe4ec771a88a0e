// Belay's keys take none of VS Code's, and none that types a character.
import { expect, test } from 'vitest';
import { contributes } from '../../../package.json';
import vscodeKeys from '../../fixtures/vscode-keys.json';

const PLATFORMS = ['linux', 'win', 'mac'];
/** These hold only inside Belay's own panel, diff or terminal, as Find does in each of VS Code's editors. */
const LOCAL = ['belay.find', 'belay.focusPrompt', 'belay.allowProposal', 'workbench.action.terminal.sendSequence'];

const bindingsOn = (platform) => contributes.keybindings.map((one) => ({ ...one, key: one[platform] ?? one.key }));
/** The first stroke alone, since a key that begins a chord is taken too. */
const normal = (key) => key.split(' ')[0].split('+').sort().join('+');

/** Windows reports AltGr as Ctrl+Alt, and on macOS Option does its job. */
function typesCharacter(key, platform) {
  return key.split(' ').some((stroke) => {
    const parts = stroke.split('+');
    const isCharacter = /^(.|space|oem_\w+|\[\w+\])$/.test(parts.at(-1));
    return isCharacter && parts.includes('alt') && (platform === 'mac' || parts.includes('ctrl'));
  });
}

test.for(PLATFORMS)('no key is one of VS Code on %s', (platform) => {
  const taken = new Set(vscodeKeys[platform].map(normal));
  expect(taken).toContain(normal(platform === 'mac' ? 'cmd+shift+p' : 'ctrl+shift+p'));
  const clashes = bindingsOn(platform).filter(({ key }) => taken.has(normal(key)));
  expect(clashes.filter(({ command, when }) => !LOCAL.includes(command) || !when?.includes('belay'))).toEqual([]);
});

test.for(PLATFORMS)('no key types a character on %s', (platform) => {
  expect(typesCharacter(platform === 'mac' ? 'cmd+alt+y' : 'ctrl+alt+y', platform)).toBe(true);
  expect(bindingsOn(platform).filter(({ key }) => typesCharacter(key, platform))).toEqual([]);
});

test('a key that works everywhere also works in a terminal', () => {
  const everywhere = contributes.keybindings.filter(({ when }) => !when).map(({ command }) => command);
  const skipped = contributes.configurationDefaults['terminal.integrated.commandsToSkipShell'];
  expect(skipped).toEqual(expect.arrayContaining([...everywhere, 'belay.focusMessageBox']));
});
