// What the panel shows of an MCP server's question, and of the user's own command.
import { expect } from 'vitest';
import { say, tool } from '../../dev/scripted-model.mjs';
import { askUser, installServers } from '../support/mcp';
import { test } from '../support/panel/fixtures';
import { button, card, draft, finished, lastResult, put, seriousViolations, tabBackTo } from '../support/panel/steps';

test("a server's form is filled in by keyboard, and outlives a reload", async ({ box, panel }) => {
  installServers(box);
  const fields = {
    note: { type: 'string', title: 'Release <b>note</b>', description: 'One line' },
    count: { type: 'integer', minimum: 1, default: 2 },
    place: {
      type: 'string',
      oneOf: [
        { const: 'eu', title: 'Europe' },
        { const: 'us', title: 'America' },
      ],
    },
    teams: { type: 'array', items: { type: 'string', enum: ['web', 'api'] }, minItems: 1 },
    notify: { type: 'boolean' },
    when: { type: 'string', format: 'date-time', default: '2030-01-02T03:04:00Z' },
    mail: { type: 'string', format: 'email' },
  };
  const address = { mode: 'url', message: 'Sign in', url: 'https://example.com/login?a=1', elicitationId: 'one' };
  box.model.script(
    'Go',
    askUser('Deploy?', fields, ['note', 'place']),
    tool('mcp__asking__ask', address),
    say('Left.'),
  );
  await panel.open();
  const { keyboard } = panel.page;
  await panel.send('Go');
  const form = card(panel, 'The MCP server “asking” asks');
  await tabBackTo(panel, form.getByLabel('Release <b>note</b>'));
  await keyboard.type('Fixes é\n');
  await form.getByText('“place” needs an answer.').waitFor();
  expect(await seriousViolations(panel)).toEqual([]);
  await panel.screenshot('server-form');

  await panel.reload();
  await form.getByLabel('Europe').focus();
  for (const key of ['Space', 'Tab', 'Tab', 'Space', 'Tab', 'Space', 'Enter']) await keyboard.press(key);
  const link = form.getByRole('link');
  expect([await link.innerText(), await link.getAttribute('href')]).toEqual([address.url, address.url]);
  const [{ text }] = JSON.parse(lastResult(box));
  expect(JSON.parse(text.slice('Answer: '.length)).content).toEqual({
    ...{ note: 'Fixes é', count: 2, place: 'eu', teams: ['api'], notify: true },
    when: '2030-01-02T03:04:00.000Z',
  });
  await button(form, 'Decline').click();
  await finished(panel, 'Left.');
  expect(lastResult(box)).toContain('decline');
});

test('!command runs, shows its result, and can be recalled and interrupted', async ({ box, panel }) => {
  put(box, 'a.txt', '<i>one</i>');
  await panel.open();
  await panel.messageBox().fill('!cat a.txt');
  await panel.page.getByText('Runs as a command').waitFor();
  await panel.page.keyboard.press('Enter');
  const rows = panel.conversation().getByRole('article', { name: 'Own command' });
  await rows.getByText('Exit code 0. Claude gets the result with your next message.').waitFor();
  await rows.getByText('<i>one</i>').waitFor();
  await panel.page.keyboard.press('ArrowUp');
  expect(await draft(panel)).toBe('!cat a.txt');

  await panel.send('!sleep 600');
  await button(rows, 'Interrupt').waitFor();
  await panel.screenshot('own-command');
  await button(rows, 'Interrupt').click();
  await rows.getByText('Exit code 130.').waitFor();
  await panel.send(' !not a command');
  await finished(panel, 'You said: !not a command');
  expect(await rows.getByRole('status').allInnerTexts()).toEqual(['Exit code 0.', 'Exit code 130.']);
});
