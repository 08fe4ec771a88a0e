// MCP servers of the user's: one that fails is named, and a server's question is a prompt.
import { expect } from 'vitest';
import { until } from '../../dev/until.mjs';
import { AnswerPrompt, InterruptSession } from '../../src/protocol/sessions';
import { ListMcpServers } from '../../src/protocol/slash-commands';
import { askUser, installServers } from '../support/mcp';
import { test } from '../support/fixtures';
import { lastResult, put } from '../support/panel/steps';

test('a server that fails is named with its error, once, also when it fails late, and no credential is stored', async ({
  box,
}) => {
  const late = { command: 'sh', args: ['-c', 'until test -e fail; do sleep 0.05; done'] };
  const missing = { command: 'no-such-program', args: ['--token=credential'] };
  installServers(box, { missing, late });
  const id = await box.create();
  const notices = async () => (await box.said(id)).filter((line) => line.startsWith('notice: '));
  await until(notices, ({ length }) => length === 1);
  put(box, 'fail', '');
  await until(notices, ({ length }) => length === 2);
  await box.killSupervisor();
  await box.turn(id, 'Hello');
  expect(await notices()).toEqual([
    expect.stringMatching(/“missing” failed: Executable not found.*no-such-program.*\n.*\/mcp/),
    expect.stringMatching(/“late” failed: \S/),
  ]);
  expect(await box.call(ListMcpServers, { id })).toHaveLength(3);
  expect(box.journal(id).filter(({ data }) => data.includes('--token='))).toEqual([]);
});

test('a question of a server outlives the supervisor, and is answered, declined or withdrawn', async ({ box }) => {
  installServers(box);
  const question = askUser('Where to?', { place: { type: 'string', title: 'Place' } }, ['place']);
  box.model.script('Go', question, question, question);
  const id = await box.start('Go');
  const next = async (last?) => (await box.waitFor(id, ({ prompts: [one] }) => one && one.id !== last?.id)).prompts[0];
  const first = await next();
  await box.killSupervisor();
  expect(await box.belay('ls')).toContain('Elicitation: Where to?');
  expect(await box.run(['allow', id])).toMatchObject({ code: 1, stderr: expect.stringContaining('“Place” needs') });

  const answer = { behavior: 'allow', updatedInput: { content: { place: 'Åre' } } };
  await box.call(AnswerPrompt, { id, promptId: first.id, answer });
  const second = await next(first);
  expect(lastResult(box)).toContain(JSON.stringify('{"action":"accept","content":{"place":"Åre"}}').slice(1, -1));
  await box.belay('deny', id);
  await next(second);
  expect(lastResult(box)).toContain('decline');
  await box.call(InterruptSession, { id });
  expect(await box.waitFor(id, 'idle')).toMatchObject({ prompts: [], lastTurn: { outcome: 'interrupted' } });
});
