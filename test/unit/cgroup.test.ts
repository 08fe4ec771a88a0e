import { expect, test } from 'vitest';
import { planCgroup } from '../../src/client/cgroup';

const host = { kernel: '6.1.0-18-amd64', lingering: true, userManager: true };
const USER = '/user.slice/user-1000.slice';
const SERVICE = '0::/system.slice/code-server@dev.service\n';

test.for([
  [SERVICE, 'code-server@dev.service'],
  [`0::${USER}/user@1000.service/app.slice/code-tunnel.service/child\n`, 'code-tunnel.service'],
  ['5:cpu:/\n1:name=systemd:/system.slice/ide.service\n0::/\n', 'ide.service'],
])('inside a service, the supervisor leaves its cgroup: %j', ([cgroup, unit]) => {
  expect(planCgroup({ ...host, cgroup })).toEqual({ is: 'leave', unit });
});

test.for([`0::${USER}/session-3.scope\n`, `0::${USER}/user@1000.service/app.slice/app-code-1.scope\n`, '0::/\n', ''])(
  'a login, a desktop and a container have no service to leave: %j',
  (cgroup) => expect(planCgroup({ ...host, cgroup })).toEqual({ is: 'outside' }),
);

test.for([
  [{ lingering: false }, 'lingering'],
  [{ userManager: false }, 'user manager'],
  [{ kernel: '5.15.167.4-microsoft-standard-WSL2' }, 'WSL'],
])('it stays where a scope would be less safe: %j', ([facts, why]) => {
  expect(planCgroup({ ...host, cgroup: SERVICE, ...facts })).toMatchObject({
    is: 'stay',
    why: expect.stringContaining(why),
  });
});
