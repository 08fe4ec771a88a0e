// Detaching does not leave a systemd cgroup, so restarting the service that runs the editor would end every session.
import { existsSync } from 'node:fs';
import { release, userInfo } from 'node:os';
import { join } from 'node:path';
import { readText } from '../system/files';

export interface Host {
  /** The text of /proc/self/cgroup. */
  cgroup: string;
  kernel: string;
  lingering: boolean;
  /** Whether `systemd-run --user` has a manager to talk to. */
  userManager: boolean;
}

export type CgroupPlan = { is: 'outside' } | { is: 'leave'; unit: string } | { is: 'stay'; unit: string; why: string };

export function planCgroup({ cgroup, kernel, lingering, userManager }: Host): CgroupPlan {
  const path = /^(?:0:|\d+:name=systemd):(.*)$/m.exec(cgroup)?.[1] ?? '';
  const unit = path.split('/').findLast((part) => /\.(service|scope)$/.test(part));
  if (!unit?.endsWith('.service')) return { is: 'outside' };
  if (/microsoft/i.test(kernel)) return { is: 'stay', unit, why: 'WSL ends scopes when its last terminal closes' };
  if (!lingering) return { is: 'stay', unit, why: 'a scope would end at your last logout, as lingering is off' };
  if (!userManager) return { is: 'stay', unit, why: "systemd's user manager cannot be reached from it" };
  return { is: 'leave', unit };
}

export function currentCgroupPlan(): CgroupPlan {
  const cgroup = process.platform === 'linux' ? (readText('/proc/self/cgroup') ?? '') : '';
  if (!cgroup.includes('.service')) return { is: 'outside' };
  return planCgroup({
    cgroup,
    kernel: release(),
    lingering: existsSync(join('/var/lib/systemd/linger', userInfo().username)),
    userManager: existsSync(join(process.env.XDG_RUNTIME_DIR ?? '/nonexistent', 'systemd/private')),
  });
}

export const LEAVE_CGROUP = ['systemd-run', '--user', '--scope', '--quiet', '--collect', '--'];
