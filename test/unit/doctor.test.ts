import { expect, test } from 'vitest';
import { whatEndsSessions } from '../../src/client/doctor';

const SAFE = {
  platform: 'linux',
  node: '/usr/bin/node',
  cgroup: { is: 'leave' },
  wsl: false,
  container: false,
  killsAtLogout: false,
};

test.for([
  [{}, []],
  [{ platform: 'win32', node: 'C:\\Program Files\\nodejs\\node.exe' }, []],
  [{ platform: 'win32', node: 'C:\\Apps\\VS Code\\Code.exe' }, ['belay.nodePath']],
  [{ node: '/tmp/.mount_Cursor1/cursor' }, ['belay.nodePath']],
  [{ cgroup: { is: 'stay', unit: 'code-server.service', why: 'lingering is off' } }, ['enable-linger']],
  [{ killsAtLogout: true }, ['KillExcludeUsers']],
  [{ wsl: true, container: true }, ['WSL terminal', 'shutdownAction']],
])('on a machine with %j, Doctor advises', ([machine, advice]) => {
  const warnings = whatEndsSessions({ ...SAFE, ...machine }).filter(({ verdict }) => verdict === 'warning');
  expect(warnings.map(({ fix }) => fix)).toEqual(advice.map((words) => expect.stringContaining(words)));
});
