import { expect, onTestFinished, vi } from 'vitest';
import { CopyText } from '../../src/protocol/panel';
import { bash, numberedWords, pauseAt, say } from '../../dev/scripted-model.mjs';
import { test } from '../support/panel/fixtures';
import { HUGE_OUTPUT, writeLongConversation } from '../support/panel/long-conversation';
import { button, currentMatch, draft, finished, hasFocus, seriousViolations } from '../support/panel/steps';

const text = (panel, words) => panel.conversation().getByText(words).last();
const top = (locator) => locator.evaluate((element) => element.getBoundingClientRect().top);
const gapBelow = (panel) => panel.conversation().evaluate((log) => log.scrollHeight - log.scrollTop - log.clientHeight);

async function openLong(box, panel) {
  await panel.open({ resume: writeLongConversation(box) });
  await text(panel, 'answer 449.').waitFor();
}

test('the view follows a stream at the bottom, and holds still above it', async ({ box, panel }) => {
  const hold = pauseAt(1500);
  box.model.script('stream', [say(numberedWords(4000), hold.before), bash('touch done')]);
  await openLong(box, panel);
  const { page } = panel;
  const log = panel.conversation();
  await panel.send('stream');
  await text(panel, 'w1499').waitFor();
  await expect.poll(() => gapBelow(panel)).toBeLessThan(2);

  // Nothing moves, not even a selection in the text that is growing.
  await log.hover();
  await page.mouse.wheel(0, -200);
  await button(page, 'Jump to latest').waitFor();
  await expect.poll(() => gapBelow(panel)).toBeGreaterThan(198);
  await text(panel, 'w1499').evaluate(({ firstChild: node }) => {
    getSelection().setBaseAndExtent(node, node.data.indexOf('w1400'), node, node.data.indexOf(' w1402'));
  });
  const before = await top(text(panel, 'answer 449.'));
  hold.release();
  await button(page, 'Claude needs your input').waitFor();
  await text(panel, 'w3999').waitFor();
  expect(await top(text(panel, 'answer 449.'))).toBe(before);
  expect(await page.evaluate(() => getSelection().toString())).toBe('w1400 w1401');
  expect((await log.innerText()).match(/\bw\d+/g).join(' ')).toBe(numberedWords(4000));

  await button(page, 'Claude needs your input').press('Enter');
  expect(await hasFocus(panel.messageBox())).toBe(true);
  await expect.poll(() => gapBelow(panel)).toBeLessThan(2);
  await panel.answerPrompt('touch done', 'Allow');
  await finished(panel, 'Done.');
});

test('all of it can be found and scrolled to, and a new supervisor moves nothing', async ({ box, panel }) => {
  await openLong(box, panel);
  const { page } = panel;
  const log = panel.conversation();

  // Find reaches the end of a folded 3 MB result, which Copy gives whole.
  await panel.post({ type: 'find' });
  const find = page.getByRole('textbox', { name: 'Find' });
  await find.fill('THE NEEDLE');
  await expect.poll(() => currentMatch(panel)).toBe('the needle');
  expect(await seriousViolations(panel)).toEqual([]);
  await button(page.locator('.output', { hasText: 'the needle' }), 'Copy').press('Enter');
  await expect.poll(() => panel.lastAsked(CopyText)?.text === HUGE_OUTPUT).toBe(true);

  // It also reaches turns that were never loaded.
  await find.fill('answer 120.');
  await page.getByText('Enter searches earlier turns').waitFor();
  await find.press('Enter');
  await expect.poll(() => currentMatch(panel)).toBe('answer 120.');
  await find.press('Escape');

  // Scrolling up goes on past a compaction to the very start, and the page stays small.
  await log.hover();
  // At the very top, a turn of the wheel that is still on its way moves nothing.
  const isAtStart = async () =>
    (await text(panel, 'question 0.').count()) === 1 && (await log.evaluate((view) => view.scrollTop)) === 0;
  await expect.poll(() => page.mouse.wheel(0, -1500).then(isAtStart)).toBe(true);
  expect(await page.locator('.row').count()).toBeLessThanOrEqual(150);

  // The stand-in's client may be the one to start the next supervisor, which takes its home from this process.
  for (const name of ['HOME', 'USERPROFILE']) vi.stubEnv(name, box.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const place = await top(text(panel, 'question 20.'));
  await box.killSupervisor();
  await box.belay('send', panel.id, 'from elsewhere');
  // Up recalls the message once the page has it.
  const recalled = async () => {
    await panel.messageBox().fill('');
    await panel.messageBox().press('ArrowUp');
    return draft(panel);
  };
  await expect.poll(recalled).toBe('from elsewhere');
  expect(await top(text(panel, 'question 20.'))).toBe(place);
  await log.press('End');
  await text(panel, 'You said: from elsewhere').waitFor();
  await expect.poll(() => gapBelow(panel)).toBeLessThan(2);
});
