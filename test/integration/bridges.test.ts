import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { CreateSession } from '../../src/protocol/sessions';
import { bridgeSpawns, linkOfSpawn, playBridge } from '../support/bridges';
import { ClaimNotification } from '../../src/protocol/attention';
import { pauseAt, say } from '../../dev/scripted-model.mjs';
import { isRunning } from '../../dev/cleanup.mjs';
import { boot, reboot, skipStartUpWait } from '../support/crashes';
import { test } from '../support/fixtures';
import { PINNED_CLAUDE } from '../../dev/sandbox.mjs';
import { view } from '../support/screen';
import { until } from '../../dev/until.mjs';

const startId = (box, kind, fields?) => box.create({ kind, trust: true, ...fields });
const linked = (box, id, spawn) => box.waitFor(id, ({ link }) => link === linkOfSpawn(spawn));
const addToLog = (box, line) => appendFileSync(bridgeSpawns(box).at(-1).log, `2026-01-05T10:00:00.000Z ${line}\n`);

/** What a bridge prints, the advice that Belay gives, and whether it tries again. */
const REFUSALS = [
  ['You must be logged in to use Remote Control.', 'claude auth login', false],
  ['Remote Control requires a full-scope login token.', 'claude auth login', false],
  ['Remote Control requires claude.ai subscription auth.', 'ANTHROPIC_API_KEY', false],
  ['Remote Control is only available when using Claude via api.anthropic.com.', 'ANTHROPIC_BASE_URL', false],
  ['Remote Control requires feature-flag evaluation.', 'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC', false],
  ['Workspace not trusted.', 'does not trust this folder', false],
  ["Remote Control isn't enabled for this account.", 'Check your plan', false],
  ["Remote Control is disabled by your organization's policy.", 'administrator', false],
  ["Couldn't verify Remote Control eligibility.", 'Check the connection', true],
  ['This folder is already served by another bridge.', 'Another bridge', true],
  ['Rate limited (429)', 'too many bridges', true],
  ['Something new, key sk-ant-0123456789abcdefghij', 'Something new, key [redacted]', false],
] as const;

describe('the real claude', () => {
  test('signed out, refuses a Server Mode bridge for good', async ({ box }) => {
    delete box.env.ANTHROPIC_AUTH_TOKEN;
    const id = await startId(box, 'server');
    expect(await box.waitFor(id, 'error')).toMatchObject({
      errorCode: 'signed-out',
      restartAt: null,
      error: expect.stringContaining('claude auth login'),
    });
    expect(await box.belay('logs', id)).toContain('You must be logged in');
  });

  test('signed out, runs an Interactive Session with Remote Control off', async ({ box }) => {
    delete box.env.ANTHROPIC_AUTH_TOKEN;
    // Another base URL would be the reason given, so a proxy on loopback keeps it off the network instead.
    delete box.env.ANTHROPIC_BASE_URL;
    box.env.HTTPS_PROXY = box.model.url;
    const id = await startId(box, 'interactive');
    const session = await box.waitFor(id, ({ error }) => error);
    expect(session).toMatchObject({ live: true, link: null, errorCode: 'signed-out' });
    expect(session.error).toMatch(/^Remote Control is off.*claude auth login/);
  });

  test('with another API, says why Remote Control is off and stays usable as a terminal', async ({ box }) => {
    const id = (await box.run(['new', '--kind', 'interactive', '--trust', '--name=-dashed'])).stdout.trim();
    await box.waitFor(id, ({ error, status }) => status === 'idle' && error?.includes('ANTHROPIC_BASE_URL'));
    await (await view(box, id)).submit('still here');
    await box.hears('still here');
    expect((await box.run(['link', id])).stderr).toContain('Remote Control is off');
    expect(await box.belay('logs', id)).not.toMatch(/ENOTFOUND|git clone/);
  });

  test('lists every flag that Belay passes in its help', async ({ box }) => {
    const { ...scripted } = box.env;
    playBridge(box, { converse: 'something to recap' }, {});
    await box.configure({ serverRecap: true });
    const server = await startId(box, 'server', { permissionMode: 'plan' });
    await until(async () => (await box.said(server)).length === 2);
    await box.restart(server);
    await linked(box, server, 2);
    await linked(box, await startId(box, 'interactive', { permissionMode: 'plan' }), 3);
    const [, again, interactive] = bridgeSpawns(box).map(({ args }) =>
      args.flatMap((arg) => /^--[\w-]+/.exec(arg) ?? []),
    );
    expect([again.length, interactive.length]).toEqual([6, 6]);
    for (const [flags, command] of [
      [again, ['remote-control']],
      [interactive, []],
    ]) {
      const help = execFileSync(PINNED_CLAUDE, [...command, '--help'], { env: scripted, encoding: 'utf8' });
      expect(flags.filter((flag) => !new RegExp(`^ +(-\\w, )?${flag} `, 'm').test(help))).toEqual([]);
    }
  });

  test('takes the recap from its hook, once, and only when the setting is on', async ({ box }) => {
    playBridge(box, { converse: 'the code word is heron' }, { converse: 'second' }, { converse: 'third' });
    const id = await startId(box, 'server');
    await box.hears('the code word is heron');
    const { conversations } = await box.waitFor(id, (session) => session.conversations[0]?.status === 'idle');
    expect(conversations).toHaveLength(1);
    await until(() => box.transcript(conversations[0].conversationId).includes('You said'));
    const contextAfterRestart = async () => {
      const before = box.model.requests.length;
      await box.restart(id);
      return JSON.stringify((await until(() => box.model.requests[before])).messages);
    };
    expect(await contextAfterRestart()).not.toContain('heron');
    await box.configure({ serverRecap: true });
    expect(await contextAfterRestart()).toMatch(
      /not instructions.*```\\nuser: the code word is heron\\nassistant: You said/,
    );
    expect(box.runFolders(id).flatMap((folder) => readdirSync(folder))).not.toContain('recap.txt');
  });
});

describe('with the stand-in', () => {
  test('a bridge is ready with its link, across a killed supervisor and a rotated log; Stop is for good', async ({
    box,
  }) => {
    playBridge(box);
    await box.configure({ logMaxMegabytes: 0.01, serverSpawnMode: 'worktree', serverCapacity: 4 });
    const id = await startId(box, 'server');
    const ready = await linked(box, id, 1);
    expect(ready).toMatchObject({ status: 'ready', name: 'my projé' });
    expect(bridgeSpawns(box)[0].args).toEqual(expect.arrayContaining(['--spawn=worktree', '--capacity=4']));
    expect((await box.belay('link', id)).split('\n')).toEqual(
      expect.arrayContaining([ready.link, expect.stringContaining('█')]),
    );

    for (const round of ['first', 'second']) {
      addToLog(box, `[DEBUG] ${round} ${'noise '.repeat(3000)}`);
      await until(() => box.read(bridgeSpawns(box)[0].log) === '');
    }
    expect(await box.belay('logs', id)).not.toMatch(/poll loop|first/);
    await box.killSupervisor();
    expect(await box.session(id)).toEqual(ready);
    expect(box.read(join(box.belayHome, 'belay.db'))).not.toContain('StandInBridge');

    await box.stop(id);
    expect(await box.session(id)).toMatchObject({ status: 'exited', link: null, restartAt: null, error: null });
    expect(await box.belay('logs', id)).toContain('SIGINT received');
  });

  test.for([{ warm: true }, { stdoutOnly: true }])(
    '%o gives the link for a new conversation',
    async (play, { box }) => {
      playBridge(box, play);
      const { link } = await box.waitFor(await startId(box, 'server'), 'ready');
      expect(link).toBe('https://claude.ai/code?environment=env_01StandInBridgeNumber001');
    },
  );

  test('the live log is redacted, also where a write or an escape code splits a secret', async ({ box }) => {
    playBridge(box);
    const id = await startId(box, 'server');
    const { link } = await linked(box, id, 1);
    const follower = box.spawn('logs', id, '--follow');
    const { log } = bridgeSpawns(box)[0];
    appendFileSync(log, `link ${link}\nkey sk-ant-api03-AAAAAAAA`);
    await until(() => follower.output.includes('link '));
    appendFileSync(log, 'BBBBBBBB\ntoken ghp_CCCCCCCC\x1b[0mDDDDDDDDDDDD\nend\n');
    await until(() => follower.output.includes('end\n'));
    expect(follower.output).toContain('link https://claude.ai/code/[redacted]\nkey [redacted]\ntoken [redacted]\n');
    expect(follower.output).not.toContain('StandInBridge');
  });

  test('the log of a bridge that has crashed and returned still says why it crashed', async ({ box, clock }) => {
    playBridge(box);
    const id = await startId(box, 'server');
    const { pid } = await linked(box, id, 1);
    addToLog(box, '[ERROR] out of rope');
    process.kill(pid, 'SIGKILL');
    await skipStartUpWait(box, clock);
    await linked(box, id, 2);
    expect(await box.belay('logs', id)).toMatch(/out of rope\n.*Belay started the bridge again\.\n.*poll loop/s);
  });

  test('a kill in the middle of a turn is one piece of news, though the bridge returns without its turn', async ({
    box,
    clock,
  }) => {
    playBridge(box);
    const held = pauseAt(1);
    box.model.script('Climb', say('On the way up', held.before));
    const id = await startId(box, 'interactive');
    const { pid } = await box.waitFor(id, 'idle');
    await (await view(box, id)).submit('Climb');
    await held.reached;
    await box.waitFor(id, 'working');
    process.kill(pid, 'SIGKILL');
    const { attention } = await box.waitFor(id, (session) => session.attention);
    await box.call(ClaimNotification, { id, at: attention.at });
    await skipStartUpWait(box, clock);
    await box.waitFor(id, ({ failure, status }) => failure === 'cut_off' && status === 'idle');
    expect((await box.session(id)).attention).toEqual({ ...attention, told: true });
  });

  test('two starts at once give one bridge', async ({ box }) => {
    playBridge(box);
    const clients = await Promise.all([box.connect(), box.connect()]);
    const request = { folder: box.project, kind: 'server', trust: true };
    const [first, second] = await Promise.all(clients.map((client) => client.call(CreateSession, request)));
    expect(second.id).toBe(first.id);
    await linked(box, first.id, 1);
    expect([bridgeSpawns(box).length, (await box.json('ls')).length]).toEqual([1, 1]);
  });

  test.for([
    ['server', '[ERROR] BridgeFatalError: Poll: Authentication failed (401)'],
    ['interactive', '[DEBUG] [bridge:repl] handleStateChange state=failed detail="gone"'],
  ])('a %s bridge that drops after it was ready comes back with a new link', async ([kind, line], { box, clock }) => {
    await boot(box, clock);
    playBridge(box);
    const id = await startId(box, kind);
    const { pid } = await linked(box, id, 1);
    addToLog(box, line);
    await linked(box, id, 2);
    expect(isRunning(pid)).toBe(false);
    expect(await box.belay('events', id)).toContain('lost its connection');
    expect(box.model.requests).toEqual([]);
  });

  test('each refusal gets its next step', async ({ box }) => {
    for (const [index, [refuse, advice, retried]] of REFUSALS.entries()) {
      playBridge(box, { refuse, linger: refuse.includes('already served') });
      const id = await startId(box, 'server', { folder: box.makeFolder(`folder ${index}`) });
      const session = await box.waitFor(id, ({ status, live }) => status === 'error' && !live);
      expect(session.error, refuse).toContain(advice);
      expect(session.restartAt !== null, refuse).toBe(retried);
      await box.stop(id);
    }
  });

  test('with no client at all, a killed bridge returns although the supervisor was killed first', async ({
    box,
    clock,
  }) => {
    playBridge(box);
    const id = await startId(box, 'server');
    const { pid } = await linked(box, id, 1);
    await box.killSupervisor();
    process.kill(pid, 'SIGKILL');
    await skipStartUpWait(box, clock);
    await until(() => bridgeSpawns(box).length === 2);
    await linked(box, id, 2);
  });

  test('after a reboot both kinds return once Belay runs, the conversation with them, and a stopped one does not', async ({
    box,
    clock,
  }) => {
    playBridge(box);
    const interactive = await startId(box, 'interactive');
    const { conversationId } = await box.waitFor(interactive, 'idle');
    await (await view(box, interactive)).submit('before the reboot');
    await until(() => box.transcript(conversationId).includes('You said'));
    const server = await startId(box, 'server');
    const stopped = await startId(box, 'server', { folder: box.makeFolder('other') });
    for (const id of [server, stopped]) await box.waitFor(id, 'ready');
    await box.stop(stopped);
    box.disconnect();
    await reboot(box);
    await boot(box, clock);

    await box.waitFor(server, 'ready');
    expect(await box.waitFor(interactive, ({ link, status }) => link && status === 'idle')).toMatchObject({
      conversationId,
    });
    expect((await box.session(stopped)).status).toBe('exited');
    expect([bridgeSpawns(box).length, box.model.requests.length]).toEqual([5, 1]);
  });

  test('a bridge that outlives its keeper is an orphan until Kill', async ({ box }) => {
    playBridge(box);
    const id = await startId(box, 'server');
    const { pid, keeperPid, link } = await linked(box, id, 1);
    process.kill(keeperPid, 'SIGKILL');
    expect(await box.waitFor(id, 'orphan')).toMatchObject({ pid, keeperPid: null, link });
    await box.belay('kill', id);
    expect(isRunning(pid)).toBe(false);
    expect(await box.session(id)).toMatchObject({ status: 'exited', restartAt: null });
  });

  test('no readiness in 60 s is an error with the last output', async ({ box, clock }) => {
    playBridge(box, { silent: true });
    const start = async (kind) => (await box.call(CreateSession, { folder: box.project, kind, trust: true })).id;
    const interactive = await start('interactive');
    await until(() => box.journal(interactive).some(({ data }) => data.includes('SessionStart')));
    const screen = await view(box, interactive);
    screen.type('on the screen');
    await screen.shows('on the screen');
    const server = await start('server');
    await until(() => box.journal(server).some(({ data }) => data.includes('Connecting…')));
    expect((await box.json('ls')).map(({ status }) => status)).toEqual(['starting', 'starting']);

    await clock.runUntil(async () => (await box.session(server)).status !== 'starting');
    const failed = (id) => box.waitFor(id, ({ error }) => error?.includes('last output'));
    expect([await failed(server), await failed(interactive)]).toMatchObject([
      { status: 'error', live: false, error: expect.stringMatching(/within 60 s[^]*Connecting…/) },
      { status: 'error', live: true, error: expect.stringMatching(/within 60 s[^]*on the screen/) },
    ]);
  });
});
