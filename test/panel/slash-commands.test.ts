import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SUBSCRIBER } from '../../dev/sandbox.mjs';
import { bash, httpError, say, tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';
import { GetCatalog, SetPermissionMode } from '../../src/protocol/direct';
import { CopyText } from '../../src/protocol/panel';
import { CreateSession } from '../../src/protocol/sessions';
import * as requests from '../../src/protocol/slash-commands';
import { PrepareEdit, ReadCommandOutput } from '../../src/protocol/turns';
import { test as base } from '../support/panel/fixtures';
import { addMcpServers, answer, command } from '../support/panel/slash-commands';
import {
  button,
  draft,
  finished,
  hasFocus,
  lastResult,
  put,
  queueBehind,
  said,
  seriousViolations,
  tabBackTo,
  turn,
  writePlan,
} from '../support/panel/steps';
import { view } from '../support/screen';

const PASSED_ON = [
  ...Object.values(requests).filter(({ method }) => method?.startsWith('commands/')),
  PrepareEdit,
  ReadCommandOutput,
];

/** The stand-in window, with the routes of slash commands. `moves` has what was to be typed in a terminal. */
const test = base.extend({
  moves: [
    async ({ panel }, use) => {
      const moves = [];
      panel.routes.push(
        ...PASSED_ON.map((request) => [request, (params) => panel.call(request, params)]),
        [requests.EnterPlanMode, () => panel.call(SetPermissionMode, { mode: 'plan' })],
        [requests.TakeToTerminal, ({ command }) => moves.push(command) > 0],
      );
      await use(moves);
    },
    { auto: true },
  ],
});

const lastRequest = (box) => JSON.stringify(box.model.requests.at(-1));

test('no command of the pinned claude leads nowhere', async ({ box, panel }) => {
  await panel.open();
  await panel.messageBox().pressSequentially('/');
  await panel.page.getByRole('option', { name: '/compact' }).waitFor();
  const options = await panel.page.getByRole('option').allInnerTexts();
  const menu = new Map(options.map((text) => /^\/(\S+)\s*(.*)/s.exec(text).slice(1)));
  expect(menu.size).toBe(options.length);
  expect([...menu].filter(([, description]) => !description)).toEqual([]);

  const inTerminal = await commandsInTerminal(box);
  expect(inTerminal).toEqual(expect.arrayContaining(['add-dir', 'theme', 'verify']));
  expect(inTerminal.filter((name) => !menu.has(name))).toEqual([]);

  // What the panel leaves to claude must work there. A heap dump takes seconds, and hundreds of megabytes.
  const { commands } = await panel.call(GetCatalog);
  const leftToClaude = commands.filter(
    ({ name, description }) => menu.get(name)?.startsWith(description.slice(0, 20)) && name !== 'heapdump',
  );
  expect(leftToClaude.length).toBeGreaterThan(25);
  await panel.page.goto('about:blank');
  for (const { name } of leftToClaude) await box.turn(panel.id, `/${name}`);
  const results = box.journal(panel.id).filter(({ data }) => data.includes('"type":"result"'));
  expect(results).toHaveLength(leftToClaude.length);
  const answers = results.map(({ data }) => JSON.parse(data).result).filter((text) => !text.startsWith('You said'));
  expect(answers.filter((text) => /^.{0,80}(n't available|not available|unavailable)/.test(text))).toEqual([]);
});

/** Goes once through the `/` menu of a subscriber's terminal, which has the most commands. */
async function commandsInTerminal(box) {
  const client = await box.connect(undefined, SUBSCRIBER);
  const { id } = await client.call(CreateSession, { folder: box.project, kind: 'terminal', trust: true });
  const screen = await view(box, id);
  await screen.shows('mode on');
  screen.type('/');
  const names = [];
  for (;;) {
    const selected = await until(
      () => /^ +❯ \/(\S+)/m.exec(screen.text())?.[1],
      (name) => name && name !== names.at(-1),
    );
    if (selected === names[0]) return names;
    names.push(selected);
    screen.type('\x1b[B');
  }
}

test('a terminal is offered, the user’s own command wins, and no text is lost', async ({ box, panel, moves }) => {
  put(box, '.claude/commands/diff.md', 'Compare the two, my way.');
  await panel.open();
  const { keyboard } = panel.page;
  const toTerminal = button(panel.page, 'Continue in Terminal');

  await command(panel, '/diff');
  await finished(panel, 'Compare the two, my way.');
  await turn(panel, '/usr/bin is odd');
  await turn(panel, '/compcat the notes');
  await command(panel, '/copy 2');
  await answer(panel, 'on the clipboard').waitFor();
  expect(panel.lastAsked(CopyText).text).toBe('You said: /usr/bin is odd');

  await command(panel, '/app is the wrong folder');
  await answer(panel, '/app works only in Claude Code’s terminal').waitFor();
  expect(await draft(panel)).toBe('/app is the wrong folder ');
  await tabBackTo(panel, toTerminal);
  await keyboard.press('Enter');
  await expect.poll(() => draft(panel)).toBe('');

  // Belay does not know this one, and learns from claude's refusal.
  await command(panel, '/setup-vertex now');
  await answer(panel, '/setup-vertex works only').waitFor();
  await panel.reload();
  await toTerminal.click();
  await expect.poll(() => moves).toEqual(['/app is the wrong folder', '/setup-vertex now']);

  await command(panel, '/rewind');
  await answer(panel, 'Go back').waitFor();
  await keyboard.press('Escape');
  await keyboard.press('ArrowUp');
  expect(await draft(panel)).toBe('/rewind ');
  await keyboard.press('Enter');
  await button(answer(panel, 'Go back').getByRole('listitem', { name: '/usr/bin' }), 'Edit').click();
  const edited = panel.page.getByLabel('Edited text');
  await expect.poll(() => hasFocus(edited)).toBe(true);
  expect(await edited.inputValue()).toBe('/usr/bin is odd');
});

test('/mcp lists the servers, reconnects one, turns one off and on, and offers sign-in', async ({
  box,
  panel,
  moves,
}) => {
  const { mend } = await addMcpServers(box);
  await panel.open();
  const card = answer(panel, 'MCP servers');
  const shows = (name, text) => card.getByRole('listitem', { name }).filter({ hasText: text }).waitFor();

  await command(panel, '/mcp');
  await shows('steady', 'Connected · 1 tool · user');
  await shows('flaky', /Failed.*Connection closed/);
  await shows('locked', 'Needs sign-in');
  expect(await card.getByRole('listitem').count()).toBe(3);
  expect(JSON.stringify(await panel.call(requests.ListMcpServers))).not.toContain('top-secret');
  expect(await seriousViolations(panel)).toEqual([]);

  await button(card, 'Reconnect flaky').click();
  await card.getByText('Could not reconnect flaky').waitFor();
  mend();
  await command(panel, '/mcp reconnect flaky');
  await shows('flaky', 'Connected');

  await tabBackTo(panel, button(card, 'Turn Off steady'));
  await panel.page.keyboard.press('Enter');
  await expect.poll(() => hasFocus(button(card, 'Turn On steady'))).toBe(true);
  await turn(panel, 'which tools?');
  expect(lastRequest(box)).toContain('mcp__flaky__ask');
  expect(lastRequest(box)).not.toContain('mcp__steady__ask');

  await command(panel, '/mcp enable nobody');
  await card.getByText('No server is called “nobody”').waitFor();
  await command(panel, '/mcp enable all');
  await shows('steady', 'Connected');
  await button(card, 'Sign In in Terminal').click();
  await expect.poll(() => moves).toEqual(['/mcp']);
});

test('/btw answers during a turn and stays out of the conversation; /plan and /tasks work', async ({ box, panel }) => {
  await panel.open({ args: ['--allowedTools=Bash'] });
  const aside = answer(panel, 'On the side');
  const hold = await queueBehind(panel, box, 'slow');
  box.model.script('why so slow?', say('It is **thinking**.'));
  await command(panel, '/btw why so slow?');
  await aside.getByText('It is thinking.').waitFor();
  box.model.script('about what?', httpError(400, 'invalid_request_error', 'Too nosy'));
  await command(panel, '/btw about what?');
  await aside.getByText(/no answer.*Too nosy/).waitFor();
  expect(lastRequest(box)).toContain('It is **thinking**.');
  // Escape closes the answer, and leaves the turn alone.
  await panel.page.keyboard.press('Escape');
  await aside.waitFor({ state: 'detached' });
  hold.release();
  await finished(panel, 'Working on it now');

  box.model.script(
    'serve',
    bash('echo port $((40+2)); sleep 600', { description: 'Dev server', run_in_background: true }),
  );
  await panel.send('serve');
  await panel.conversation().getByText('Done.').waitFor();
  expect(lastRequest(box)).not.toContain('why so slow');
  expect(await said(panel)).toEqual(['slow', 'serve']);
  await command(panel, '/tasks');
  await answer(panel, 'Background tasks').getByText('port 42').waitFor();
  await button(answer(panel, 'Background tasks'), 'Stop Dev server').click();
  await answer(panel, 'Nothing is running').waitFor();

  box.model.script('tidy up', writePlan('# Three steps'), say('Planned.'));
  await command(panel, '/plan tidy up');
  await finished(panel, 'Planned.');
  expect((await box.session(panel.id)).permissionMode).toBe('plan');
  await command(panel, '/plan');
  await answer(panel, 'The plan').getByRole('heading', { name: 'Three steps' }).waitFor();
});

test('/add-dir holds at once and after a resume; rules are changed, and hooks, memory and status listed', async ({
  box,
  panel,
}) => {
  // In a repository Belay adds a hook of its own.
  execFileSync('git', ['init', '--quiet'], { cwd: box.project, env: box.env });
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'lint-it' }] }] };
  put(box, '.claude/settings.json', JSON.stringify({ permissions: { deny: ['Read(.env)'] }, hooks }));
  put(box, 'CLAUDE.md', 'Be brief.');
  const [near, far] = [box.makeFolder('nëar by'), box.makeFolder('home/far')];
  for (const folder of [near, far]) writeFileSync(join(folder, 'note.txt'), `kept in ${folder}`);
  await panel.open();
  let reads = 0;
  const read = async (folder) => {
    box.model.script(`read ${++reads}`, tool('Read', { file_path: join(folder, 'note.txt') }), say(`Read ${reads}!`));
    await turn(panel, `read ${reads}`, `Read ${reads}!`);
    expect(lastResult(box)).toContain('kept in');
  };

  await command(panel, '/add-dir ../nowhere');
  await panel.page.getByText('does not exist').waitFor();
  expect(await draft(panel)).toBe('/add-dir ../nowhere ');
  await command(panel, '/add-dir "../nëar by"');
  await command(panel, '/add-dir ~/far');
  await read(near);
  await box.stop(panel.id);
  await box.resume(panel.id);
  await read(far);

  await command(panel, '/permissions');
  const permissions = answer(panel, 'Permissions');
  await expect
    .poll(() => permissions.getByRole('list', { name: 'Deny' }).innerText())
    .toMatch(/Read\(\.env\)\s+Project/);
  expect(await seriousViolations(panel)).toEqual([]);
  await permissions.getByLabel('New rule').fill('Bash(oops');
  await panel.page.keyboard.press('Enter');
  await permissions.getByText('Malformed').waitFor();
  await permissions.getByLabel('What the rule does').selectOption('Ask');
  await permissions.getByLabel('Where it is saved').selectOption('Project settings');
  await permissions.getByLabel('New rule').fill('Bash(git push *)');
  await panel.page.keyboard.press('Enter');
  await permissions.getByRole('list', { name: 'Ask' }).getByText('Bash(git push *)').waitFor();
  await button(permissions, 'Remove Read(.env)').click();
  await permissions.getByRole('list', { name: 'Deny' }).waitFor({ state: 'detached' });
  expect(JSON.parse(box.read('.claude/settings.json')).permissions).toMatchObject({ ask: ['Bash(git push *)'] });
  await button(permissions, `Remove ${far}`).click();
  await permissions.getByText('until the session restarts').waitFor();
  await box.restart(panel.id);
  await command(panel, '/allowed-tools');
  const folders = permissions.getByRole('list', { name: 'Folders' }).locator('.text');
  await expect.poll(() => folders.allInnerTexts()).toEqual([box.project, near]);

  await command(panel, '/hooks');
  await expect.poll(() => answer(panel, 'Hooks').locator('.text').allInnerTexts()).toEqual(['Bash lint-it']);
  await command(panel, '/memory');
  await answer(panel, 'Memory').getByTitle(join(box.project, 'CLAUDE.md')).waitFor();
  await command(panel, '/status');
  await answer(panel, 'Status').getByText(box.project).waitFor();
});
