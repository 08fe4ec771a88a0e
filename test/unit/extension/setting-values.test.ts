// One odd value in settings.json once kept a window from every session.
import { expect, test } from 'vitest';
import { contributes } from '../../../package.json';
import { isValid, SETTING_NAMES, valueOf } from '../../../src/extension/settings/values';

test('the settings and their defaults are those of the manifest', () => {
  const declared = Object.entries(contributes.configuration.properties).map(([key, setting]) => [key, setting.default]);
  const known = SETTING_NAMES.map((name) => [`belay.${name}`, valueOf(name, undefined)]);
  expect(Object.fromEntries(known)).toEqual(Object.fromEntries(declared));
});

test.for([
  ['sleepAfterMinutes', 0, true, 0],
  ['sleepAfterMinutes', -1, false, 60],
  ['allowBypassPermissions', 'false', false, false],
  ['maskSecrets', null, false, true],
  ['server.autoStartFolders', '/work', false, []],
  ['environment', { PORT: 3000, CI: true, GONE: null }, true, { PORT: '3000', CI: 'true', GONE: null }],
  ['environment', { NESTED: {} }, false, {}],
])('%s = %j is valid: %s, and counts as %j', ([name, written, valid, value]) => {
  expect([isValid(name, written), valueOf(name, written)]).toEqual([valid, value]);
});
