import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { childrenOf, projectsOf } from '../../../src/extension/tree/rows';
import { describeSession, sessionIcon } from '../../../src/extension/tree/status';
import { tooltipOf } from '../../../src/extension/tree/tooltips';
import { cutToWidth } from '../../../src/extension/workbench/text-width';
import { MIB } from '../../../src/protocol/limits';
import { session } from './sessions';

const [app, inner, apple, zoo] = ['app', 'app/inner', 'apple', 'zoo'].map((name) => resolve('/work', name));

const NOW = new Date(2027, 0, 5, 23, 30).getTime();
const minutesAgo = (count) => NOW - count * 60_000;
const turn = (outcome, text) => ({ lastTurn: { outcome, at: minutesAgo(130), text } });
const working = (outputAt) => ({
  status: 'working',
  turn: { startedAt: minutesAgo(25), doing: 'Bash: make', outputAt },
});
const waits = (cause, minutes) => ({ ...working(0), waiting: { for: cause, until: minutesAgo(-minutes) } });

test("the workspace's folders come first, and the newest session first in each", () => {
  const sessions = [apple, zoo, app, zoo].map((folder, id) => session({ id, folder }));
  const projects = projectsOf(sessions, [zoo, inner], []);
  expect(
    projects.map(({ folder, inWorkspace, sessions }) => [folder, inWorkspace, sessions.map(({ id }) => id)]),
  ).toEqual([
    [zoo, true, [3, 1]],
    [inner, true, []],
    [app, false, [2]],
    [apple, false, [0]],
  ]);
});

test('a session in a subfolder goes under the nearest folder of the workspace, and says where it is', () => {
  const sessions = [join(app, 'lib'), inner, join(inner, 'src'), apple].map((folder) => session({ folder }));
  const described = (project) => childrenOf(project).map((node) => describeSession(node.session, NOW, node.project));
  expect(projectsOf(sessions, [app, inner], []).map(described)).toEqual([
    ['Idle · lib'],
    ['Idle · src', 'Idle'],
    ['Idle'],
  ]);
});

test('an external claude goes under the nearest folder, and one elsewhere leaves the welcome in place', () => {
  const external = [join(inner, 'src'), app, apple].map((cwd, pid) => ({ cwd, pid }));
  const pids = (project) => childrenOf(project).map(({ conversation }) => conversation.pid);
  expect(projectsOf([], [app, inner], external).map(pids)).toEqual([[1], [0]]);
  expect(projectsOf([], [zoo], external)).toEqual([]);
});

test.for([
  [{ attention: { about: 'finished' } }, 'Finished'],
  [{ attention: { about: 'finished' }, status: 'exited', exitCode: 143 }, 'Stopped'],
  [{ kind: 'server', status: 'crashed', exitCode: 1, restartAt: 1 }, 'Crashed (1) · restarting · Server Mode'],
  [{ status: 'crashed', heldBack: true }, 'Crashed · waits for Resume'],
  [{ kind: 'interactive', error: 'Why' }, 'Idle · Remote Control is off · Interactive Session'],
  [{ error: 'Why', errorCode: 'disk-full' }, 'Idle · disk full'],
  [{ error: 'Why', errorCode: 'signed-out' }, 'Idle · signed out'],
  [{ error: 'Why' }, 'Idle · has a problem'],
  [{ status: 'working', movingTo: 'terminal', cwd: '/elsewhere' }, 'Working · moving to Terminal · worktree'],
  [{ ...turn('done', 'All\npass.'), attention: { about: 'finished' } }, 'Finished 2 h 10 min ago · All pass.'],
  [turn('done', '…the middle.\n\nThe end.'), 'Idle 2 h 10 min · The end.'],
  [turn('interrupted', ''), 'Interrupted 2 h 10 min ago'],
  [{ ...turn('failed', 'No credit'), failure: 'billing' }, 'Failed 2 h 10 min ago: Billing problem · No credit'],
  [working(minutesAgo(9)), 'Working 25 min · Bash: make'],
  [working(minutesAgo(12)), 'No output for 12 min · Bash: make'],
  [waits('usage_limit', 210), 'Usage limit, continues at 03:00'],
  [waits('usage_limit', 2 * 1440), 'Usage limit, continues on Jan 7 at 23:30'],
  [{ ...waits('network', 1), live: false, restartAt: 1 }, 'No connection, next try at 23:31'],
])('%j reads "%s"', ([fields, description]) => {
  expect(describeSession(session(fields), NOW)).toBe(description);
});

test('an idle session with news or a problem does not look at rest', () => {
  const icons = [{}, { attention: { about: 'finished' } }, { error: 'Why' }].map(
    (fields) => sessionIcon(session(fields), NOW)[0],
  );
  expect(icons).toEqual(['circle-large-outline', 'pass-filled', 'warning']);
});

test('a failure, a wait and a silence each have an icon of their own', () => {
  const all = [{ failure: 'refused', attention: { about: 'crashed' } }, waits('network', 1), working(minutesAgo(12))];
  expect(all.map((fields) => sessionIcon(session(fields), NOW)[0])).toEqual(['flame', 'watch', 'mute']);
});

test('a long name is cut between characters, to leave room for the status', () => {
  const names = ['Fix the cart', 'Rewrite the importer so that it streams', '👩‍👩‍👧'.repeat(9)];
  expect(names.map((name) => cutToWidth(name, 165))).toEqual(['Fix the cart', 'Rewrite the importer…', '👩‍👩‍👧👩‍👩‍👧…']);
});

test("a bridge's tooltip gives its permission mode", () => {
  const modeOf = (permissionMode) =>
    tooltipOf({ is: 'session', session: session({ kind: 'server', permissionMode }) }, 0).split('\n')[2];
  expect(['plan', null].map(modeOf)).toEqual(['Permissions: Plan', 'Permissions: as in your Claude Code settings']);
});

test("a tooltip gives memory and cost where they are known, and a project's the totals", () => {
  const [known, ended] = [
    session({ costUsd: 1.234 }),
    session({ live: false, status: 'error', pid: null, error: 'Why' }),
  ];
  expect(tooltipOf({ is: 'session', session: known }, 300 * MIB)).toBe(
    'Lead\nDirect Session · Idle · id 0123abcd · pid 42\n300 MiB of memory · $1.23 spent\n/work/app',
  );
  expect(tooltipOf({ is: 'session', session: ended }, 0)).toBe(
    'Lead\nDirect Session · Error · id 0123abcd\n/work/app\nWhy',
  );
  expect(tooltipOf({ is: 'project', folder: '/work/app', sessions: [known, known, ended] }, 1536 * MIB)).toBe(
    '/work/app\n3 sessions, 2 running\n1.5 GiB of memory · $2.47 spent',
  );
});
