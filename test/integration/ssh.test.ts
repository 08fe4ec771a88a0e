// The morning after: the connection that a session was started over is gone, and so is its agent.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { homeOf } from '../support/behind';
import { test } from '../support/fixtures';
import { bash } from '../../dev/scripted-model.mjs';

/** A real agent, as sshd would forward one, with one key that carries its name. */
async function forwardAgent(box, name) {
  const [SSH_AUTH_SOCK, key] = [join(box.root, name), join(box.root, `${name}-key`)];
  const env = { ...box.env, SSH_AUTH_SOCK };
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', name, '-f', key], { env });
  const agent = spawn('ssh-agent', ['-D', '-a', SSH_AUTH_SOCK], { env });
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, 'data');
  execFileSync('ssh-add', ['-q', key], { env });
  return { env, disconnect: () => agent.kill() && once(agent, 'exit') };
}

test("a session's tools reach the agent of whichever client is connected now", async ({ box }) => {
  box.model.script('push', bash('ssh-add -L > keys.txt'));
  const evening = await forwardAgent(box, 'evening');
  const id = (await box.run(['new', '--', '--allowedTools=Bash'], evening)).stdout.trim();
  const reached = async () => {
    await box.turn(id, 'push');
    return box.read('keys.txt').trim().split(' ').at(-1);
  };
  expect(await reached()).toBe('evening');

  await evening.disconnect();
  await box.killSupervisor();
  await box.connect(undefined, (await forwardAgent(box, 'morning')).env);
  expect(await reached()).toBe('morning');

  // A short login does not take the link with it; nor does a client whose socket is dead or is the link itself.
  const visit = await forwardAgent(box, 'visit');
  await box.run(['ls'], visit);
  await visit.disconnect();
  const [link, alias] = [join(homeOf(box).run, 'ssh-agent.sock'), join(box.root, 'alias')];
  symlinkSync(link, alias);
  for (const SSH_AUTH_SOCK of [evening.env.SSH_AUTH_SOCK, link, alias]) await box.connect(undefined, { SSH_AUTH_SOCK });
  expect(await reached()).toBe('morning');
});
