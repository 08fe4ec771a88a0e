// What goes on with no window open and no command running.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { liveClaim } from '../../src/system/state/generations';
import { homeOf } from '../support/behind';
import { reboot, skipStartUpWait, startStreaming } from '../support/crashes';
import { test } from '../support/fixtures';
import { until } from '../../dev/until.mjs';

test('a keeper starts a supervisor when it has none, unless the user shut it down', async ({ box, clock }) => {
  await box.create();
  const { pid, generation } = await box.json('status');
  process.kill(pid, 'SIGKILL');
  await clock.runUntil(async () => (await liveClaim(homeOf(box)))?.generation > generation);

  await box.belay('shutdown');
  await clock.run(20_000);
  // A keeper that had started one would have a child, or a supervisor, on this clock.
  expect([clock.pids().length, await liveClaim(homeOf(box))]).toEqual([1, undefined]);
});

test('the login entry continues a cut-off turn with the variables of the profile, and goes with Belay', async ({
  box,
  clock,
}) => {
  const entries = () =>
    readdirSync(box.home, { recursive: true }).filter((path) => /belay-\w+\.(service|desktop|plist)$/.test(path));
  expect(await box.belay('start-at-login')).toContain('does not start');
  const [, entry] = /through (.*)\.$/.exec(await box.belay('start-at-login', 'on'));
  expect((await box.run(['doctor'])).stdout).toMatch(/Start at login: On, through ~/);
  await startStreaming(box, 'go');
  await reboot(box);

  // A login has none of the variables that choose the account, until the shell has read the profile.
  const { HOME, PATH, TMPDIR, ...fromProfile } = box.env;
  const exports = Object.entries(fromProfile).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFileSync(join(HOME, '.profile'), exports.join(''));
  const command = box
    .read(entry)
    .match(/(?<=^Exec\w*=.* ")[^" ][^"]*(?=")|(?<=<array>.*<string>)[^<]+(?=.*<\/array>)/gm);
  await promisify(execFile)('/bin/sh', command, { env: { HOME, PATH, TMPDIR, SHELL: '/bin/sh' } });
  await skipStartUpWait(box, clock);
  await until(() => box.heard().some((message) => message.includes('was cut off')));

  await box.belay('uninstall');
  expect([entries(), existsSync(entry)]).toEqual([[], false]);
});
