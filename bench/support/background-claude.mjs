// Claude Code's own background service, in a sandbox of its own.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { processesOf } from '../../dev/cleanup.mjs';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';

export async function backgroundClaude(workshop) {
  let sockets;
  // The service keeps its sockets outside the sandbox, in a folder that is named after the sandbox's config dir.
  workshop.defer(() => sockets && rmSync(sockets, { recursive: true, force: true }));
  const { root, home, project, env, model } = await workshop.machine();
  const config = { hasCompletedOnboarding: true, projects: { [project]: { hasTrustDialogAccepted: true } } };
  writeFileSync(join(home, '.claude.json'), JSON.stringify(config));

  const hosts = () => processesOf(root).filter(({ text }) => text.includes('--bg-pty-host'));
  const claude = (...args) => {
    const running = promisify(execFile)(PINNED_CLAUDE, args, { cwd: project, env });
    running.child.stdin.end();
    return running;
  };
  return {
    /** Its counterparts of a keeper: one for each session, and a spare. */
    hostPids: () => hosts().map(({ pid }) => pid),
    /** Gives the session's id, and the milliseconds until the model had its message. */
    async launch() {
      const started = performance.now();
      const asked = once(model, 'request').then(() => performance.now() - started);
      const [{ stdout }, ms] = await Promise.all([claude('--bg', 'Hello'), asked]);
      sockets ??= /\/tmp\/cc-daemon-\d+\/\w+/.exec(hosts()[0].text)?.[0];
      return { id: /claude stop (\w+)/.exec(stdout)[1], ms };
    },
    stop: (id) => claude('stop', id),
  };
}
