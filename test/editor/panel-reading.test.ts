import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { transcriptFolder } from '../../src/supervisor/claude/transcript';
import { test } from '../support/editor/fixtures';
import { bash, httpError, numberedWords, pauseAt, say, tool } from '../../dev/scripted-model.mjs';
import { button, finished, hasFocus, log, seriousViolations, turn } from './panel-steps';

const clipboard = (editor) => editor.page.evaluate(() => navigator.clipboard.readText());

test('replies are rendered safely, and work of every kind reads plainly', async ({ box, editor }) => {
  const fetched = [];
  const server = createServer((request, response) => response.end(String(fetched.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  await editor.open(box.project, { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', CLAUDE_CODE_ENABLE_TASKS: '0' } });
  await editor.runClaudeHere();
  const panel = editor.panel();

  const markup = `<img src="${origin}/a" onerror="window.ran = 1"> <script>window.ran = 1</script>`;
  const links = `[js](javascript:window.ran=1) [cmd](command:workbench.action.closeAllEditors) <command:belay.run>`;
  box.model.script('markup', say(`${markup}\n\n${links} ![remote](${origin}/b.png) End of markup.`));
  await turn(editor, 'markup', 'End of markup.');
  expect(await log(editor).innerText()).toContain(markup);
  expect(await log(editor).locator('img, script').count()).toBe(0);
  const targets = await log(editor)
    .getByRole('link')
    .evaluateAll((all) => all.map((link) => link.href));
  expect(targets).toEqual([`${origin}/a`, `${origin}/b.png`]);
  await log(editor).getByText('cmd').click();
  expect(await log(editor).evaluate(() => window.ran)).toBeUndefined();

  // A secret is masked on the screen, and whole in what is copied.
  const code = 'const key = "sk-abcdefghijklmnop1234";';
  box.model.script('code', say(`\`\`\`js\n${code}\n\`\`\`\n\n| Name | Size |\n| - | -: |\n| parser | 12 |`));
  await turn(editor, 'code', 'parser');
  expect(await panel.locator('.hljs-string').innerText()).toBe('"[redacted]"');
  await panel.getByRole('cell', { name: '12' }).waitFor();
  await button(panel, 'Copy code').press('Enter');
  await expect.poll(() => clipboard(editor)).toBe(code);

  const todos = ['completed', 'in_progress', 'pending'].map((status, i) => ({
    content: `Step ${i}`,
    activeForm: 'Stepping',
    status,
  }));
  const agent = {
    description: 'Count things',
    prompt: 'count them',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  box.model.script('count them', bash('seq 1 400'), say('There are 400.'));
  box.model.script('delegate', tool('TodoWrite', { todos }), tool('Agent', agent), say('Delegated.'));
  await turn(editor, 'delegate', 'Delegated.');
  const marks = panel.getByRole('list', { name: 'To-dos' }).getByRole('img');
  expect(await marks.evaluateAll((all) => all.map((mark) => mark.ariaLabel))).toEqual(['Done', 'In progress', 'To do']);
  const nested = panel.locator('.nested').getByRole('button', { name: /seq 1 400/ });
  expect(await nested.count()).toBe(0);
  await panel.getByRole('button', { name: /Count things 1 step/ }).click();
  await nested.click();
  await log(editor).getByText('There are 400.', { exact: true }).waitFor();
  const output = panel.locator('.nested .output').last();
  expect(await output.innerText()).not.toContain('399');
  await editor.screenshot('panel/subagent');
  await button(output, 'Show more').click();
  await output.getByText('399').waitFor();
  await output.getByRole('button', { name: /Open all in an editor/ }).click();
  await editor.tab('Bash output').waitFor();
  await editor.runCommand('View: Close Editor');

  box.model.script('serve', bash('sleep 600', { run_in_background: true, description: 'Dev server' }), say('Serving.'));
  await editor.send('serve');
  await button(panel, 'Stop Dev server').waitFor();
  await log(editor).getByText('Serving.').waitFor();
  await editor.screenshot('panel/background');
  await button(panel, 'Stop Dev server').click();
  await button(panel, 'Stop Dev server').waitFor({ state: 'detached' });

  let failures = 1;
  box.model.script('flaky', () =>
    failures-- > 0 ? httpError(529, 'overloaded_error', 'Overloaded') : say('Through.'),
  );
  await turn(editor, 'flaky', 'Through.');
  await log(editor)
    .getByText(/Retry 1 of/)
    .waitFor();
  await turn(editor, '/compact', 'The conversation was compacted');
  await editor.screenshot('panel/notices');
  await turn(editor, '/context', 'Context Usage');
  await editor.screenshot('panel/context');
  expect(fetched).toEqual([]);

  // A session that is signed out, and whose folder then goes missing: the message waits, and arrives once.
  const folder = box.makeFolder('other');
  const { stdout } = await box.run(['new', folder, '--name', 'Troubled'], { env: { ANTHROPIC_AUTH_TOKEN: '' } });
  await editor.runCommand('View: Close All Editors');
  await editor.runCommand('Belay: Open');
  await editor.pick('Troubled');
  await editor.send('hello');
  await button(log(editor), 'Sign In').waitFor();
  await editor.screenshot('panel/signed-out');
  await box.belay('stop', stdout.trim());
  await button(panel, 'Resume').waitFor();
  rmSync(folder, { recursive: true });
  await editor.send('do not lose me');
  const unsent = panel.getByRole('article', { name: 'Not sent' });
  await unsent.getByText('does not exist').waitFor();
  await editor.screenshot('panel/not-sent');
  await editor.reload();
  mkdirSync(folder);
  await button(unsent, 'Retry').click();
  await finished(editor, /You said:.*do not lose me/s);
  expect(await log(editor).getByRole('article').allInnerTexts()).toEqual(['hello', 'do not lose me']);
});

/** A transcript as `claude` writes one, too long to make with the real program in a test. */
function longConversation(box, turns, hugeOutput) {
  const sessionId = randomUUID();
  const records = [];
  const add = (type, fields) => {
    const common = { sessionId, cwd: box.project, isSidechain: false, timestamp: new Date().toISOString() };
    records.push({ type, uuid: randomUUID(), parentUuid: records.at(-1)?.uuid ?? null, ...common, ...fields });
  };
  const user = (content) => add('user', { message: { role: 'user', content } });
  const usage = { input_tokens: 1, output_tokens: 1 };
  const reply = (block) =>
    add('assistant', { message: { id: randomUUID(), role: 'assistant', content: [block], usage } });
  for (let i = 0; i < turns; i++) {
    if (i === 100 || i === turns - 10)
      add('system', { subtype: 'compact_boundary', parentUuid: null, compactMetadata: {} });
    user(`question ${i}.`);
    if (i === turns - 20) {
      reply({ ...bash('cat huge.log'), id: 'toolu_huge' });
      user([{ type: 'tool_result', tool_use_id: 'toolu_huge', content: hugeOutput }]);
    }
    reply({ type: 'text', text: `answer ${i}.` });
  }
  const folder = transcriptFolder(join(box.home, '.claude'), box.project);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${sessionId}.jsonl`), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

test('a long conversation holds still while it is read, and all of it can be reached', async ({ box, editor }) => {
  const huge = `${'a line of the log\n'.repeat(175_000)}the needle`;
  longConversation(box, 450, huge);
  await editor.open();
  await editor.runCommand('Belay: Resume Past Conversation…');
  await editor.pick('question 0.');
  const panel = editor.panel();
  const { keyboard, mouse } = editor.page;
  const text = (words) => log(editor).getByText(words).last();
  const top = (locator) => locator.evaluate((element) => element.getBoundingClientRect().top);
  const gap = () => log(editor).evaluate((view) => view.scrollHeight - view.scrollTop - view.clientHeight);
  await text('answer 449.').waitFor();

  // At the bottom, the view follows the stream.
  const hold = pauseAt(1500);
  box.model.script('stream', [say(numberedWords(4000), hold.before), bash('touch done')]);
  await editor.send('stream');
  await text('w1499').waitFor();
  await expect.poll(gap).toBeLessThan(2);

  // Above it nothing moves, not even a selection in the text that is growing.
  await log(editor).hover();
  await mouse.wheel(0, -200);
  await button(panel, 'Jump to latest').waitFor();
  await expect.poll(gap).toBeGreaterThan(198);
  await text('w1499').evaluate(({ firstChild: node }) => {
    getSelection().setBaseAndExtent(node, node.data.indexOf('w1400'), node, node.data.indexOf(' w1402'));
  });
  const before = await top(text('answer 449.'));
  hold.release();
  await button(panel, 'Claude needs your input').waitFor();
  await text('w3999').waitFor();
  expect(await top(text('answer 449.'))).toBe(before);
  expect(await log(editor).evaluate(() => getSelection().toString())).toBe('w1400 w1401');
  expect((await log(editor).innerText()).match(/\bw\d+/g).join(' ')).toBe(numberedWords(4000));
  await editor.screenshot('panel/jump');
  await button(panel, 'Claude needs your input').press('Enter');
  expect(await hasFocus(editor.messageBox())).toBe(true);
  await expect.poll(gap).toBeLessThan(2);
  await editor.answerPrompt('touch done', 'Allow');
  await finished(editor, 'Done.');

  // Find reaches the end of a folded 3 MB result, which Copy gives whole.
  const currentMatch = () =>
    log(editor).evaluate((view) => {
      const [range] = CSS.highlights.get('current-match') ?? [];
      const y = range?.getBoundingClientRect().top;
      return y > 0 && y < view.clientHeight ? range.toString() : undefined;
    });
  await keyboard.press('ControlOrMeta+f');
  const find = panel.getByRole('textbox', { name: 'Find' });
  await find.fill('THE NEEDLE');
  await expect.poll(currentMatch).toBe('the needle');
  await editor.screenshot('panel/find');
  expect(await seriousViolations(editor)).toEqual([]);
  await button(panel.locator('.output', { hasText: 'the needle' }), 'Copy').press('Enter');
  await expect.poll(async () => (await clipboard(editor)) === huge).toBe(true);

  // It also reaches turns that were never loaded.
  await find.fill('answer 120.');
  await panel.getByText('Enter searches earlier turns').waitFor();
  await find.press('Enter');
  await expect.poll(currentMatch).toBe('answer 120.');
  await find.press('Escape');

  // Scrolling up goes on past a compaction to the very start, and the page stays small.
  await log(editor).hover();
  // At the very top, a turn of the wheel that is still on its way moves nothing.
  const isAtStart = async () =>
    (await text('question 0.').count()) === 1 && (await log(editor).evaluate((view) => view.scrollTop)) === 0;
  await expect.poll(() => mouse.wheel(0, -1500).then(isAtStart)).toBe(true);
  expect(await panel.locator('.row').count()).toBeLessThanOrEqual(150);

  // The reader keeps that place through the snapshot of a new supervisor.
  const place = await top(text('question 20.'));
  await box.killSupervisor();
  await box.belay('send', (await box.json('ls'))[0].id, 'from elsewhere');
  // Up recalls the message once the page has it.
  const recalled = async () => {
    await editor.messageBox().fill('');
    await editor.messageBox().press('ArrowUp');
    return editor.messageBox().inputValue();
  };
  await expect.poll(recalled).toBe('from elsewhere');
  expect(await top(text('question 20.'))).toBe(place);
  await log(editor).press('End');
  await text('You said: from elsewhere').waitFor();
  await expect.poll(gap).toBeLessThan(2);
});
