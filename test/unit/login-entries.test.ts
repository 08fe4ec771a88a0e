import { expect, test } from 'vitest';
import { loginEntries } from '../../src/client/login-entries';

const COMMAND = ['/home/50% "$me" & co/belay', 'at-login'];
const entriesFor = (platform, command = COMMAND, state = '/state') =>
  loginEntries({ platform, homeFolder: '/home', configFolder: '/config' }, state, command);

test('a path stays one word in each format', () => {
  const [unit, autostart] = entriesFor('linux');
  expect(unit.text).toContain(String.raw`ExecStart=/bin/sh "/home/50%% \"$$me\" & co/belay" "at-login"`);
  expect(autostart.text).toContain(String.raw`Exec=/bin/sh "/home/50%% \\"\\$me\\" & co/belay" "at-login"`);
  expect(entriesFor('darwin')[0].text).toContain('<string>/home/50% &#34;$me&#34; &#38; co/belay</string>');
  expect(entriesFor('win32', ['C:\\Me & co\\belay.cmd', 'at-login'])[0].value).toContain(
    'call "C:\\Me & co\\belay.cmd" "at-login"',
  );
});

test('two state folders do not share an entry', () => {
  expect(entriesFor('linux', COMMAND, '/other')[0].path).not.toBe(entriesFor('linux')[0].path);
});
