// What a user finds who has left several sessions alone.
import { expect } from 'vitest';
import { test } from '../support/editor/fixtures';
import { SUBSCRIBER } from '../../dev/sandbox.mjs';
import { bash, httpError, limitHeaders, say, usageLimit } from '../../dev/scripted-model.mjs';

const INBOX = 'Needs you';
const LONG_NAME = 'Rewrite the payment retries so that nobody pays twice';
const REPLY = 'All 214 tests pass. The rounding in <Cart> was the cause, and I have fixed it.';
const WAIT = /Usage limit, continues at \d\d:\d\d/;

test('what finished, failed, waits and asks shows in every view, each with a way on', async ({ box, editor }) => {
  Object.assign(box.env, SUBSCRIBER);
  const resetsAt = Date.now() + 3 * 3_600_000;
  box.model.headers = limitHeaders('allowed', resetsAt, 0.97);
  const night = {
    'Fix the cart': say(REPLY),
    'Upgrade React': httpError(400, 'invalid_request_error', 'An image in the conversation is too large'),
    Migrate: bash('npm run migrate'),
    [LONG_NAME]: usageLimit(resetsAt),
  };
  const ids = {};
  for (const [message, reply] of Object.entries(night)) {
    box.model.script(message, reply);
    ids[message] = await box.start(message);
  }
  for (const id of Object.values(ids)) await box.waitFor(id, ({ attention, waiting }) => attention || waiting);

  await editor.open();
  await editor.openView();
  await expect.poll(() => editor.statusText()).toBe('1 waiting 1 needs you 1 failed');
  const descriptions = async () => (await editor.treeRows()).slice(1).map(({ description }) => description);
  await expect
    .poll(descriptions)
    .toEqual([
      expect.stringMatching(WAIT),
      'Needs you · $ npm run migrate',
      expect.stringMatching(/^Failed: Request refused · .*too large/),
      `Finished · ${REPLY}`,
    ]);
  const hiddenPixels = await editor
    .treeRow(/^Rewrite the.*…$/)
    .locator('.label-description')
    .evaluate(
      (status) => status.getBoundingClientRect().left + 60 - status.closest('.pane').getBoundingClientRect().right,
    );
  expect(hiddenPixels).toBeLessThan(0);

  await editor.notification('1 session has failed').getByRole('button', { name: 'Show' }).click();
  const entry = (name) => editor.panel().getByRole('article', { name });
  await expect.poll(() => entry('Fix the cart').innerText()).toMatch(new RegExp(`took \\d+ s · .*\\$[^]*${REPLY}`));
  expect(await entry('Upgrade React').innerText()).toContain('too large');
  expect(await entry('Migrate').innerText()).toContain('$ npm run migrate');
  expect(await entry(LONG_NAME).innerText()).toMatch(WAIT);
  await editor.panel().getByText('5-hour limit 100% used').waitFor();
  await editor.screenshot('overview');
  await editor.panel().getByRole('link', { name: 'Mark All as Seen' }).click();
  await entry('Fix the cart').waitFor({ state: 'detached' });

  await entry(LONG_NAME).getByRole('link', { name: 'Open' }).click();
  await editor.conversation().getByText(WAIT).waitFor();
  await editor.screenshot('panel-waiting');
  await editor.messageBox().press('Escape');
  await expect.poll(() => editor.statusText()).toBe('1 needs you 1 failed');

  await editor.treeRow('Request refused', INBOX).click();
  await editor.panel().getByText('The turn failed. Request refused.').waitFor();
  await editor.screenshot('panel-failed');
  await editor.panel().getByRole('button', { name: 'Retry' }).click();
  await box.waitFor(ids['Upgrade React'], ({ lastTurn }) => lastTurn.outcome === 'done');
  await editor.treeRow('Request refused', INBOX).waitFor({ state: 'detached' });
  await editor.panel().getByText('Plan 97%').waitFor();
});
