// What the user has written is never lost, and never sent twice or out of order.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { UnsentStore } from '../../../src/extension/panel/unsent';
import { InterruptAndWithdraw, SendMessage, WithdrawMessage } from '../../../src/protocol/direct';
import { KeepUnsent } from '../../../src/protocol/panel';
import { ResumeSession } from '../../../src/protocol/sessions';
import { openPage } from './fake-host';

const image = { mediaType: 'image/png', data: 'AAAA' };
const written = (text, more = {}) => ({ text, images: [], ...more });
const unsent = (text, outbox = []) => ({ draft: written(text), outbox });
const outboxOf = (page) => page.outbox.value.map(({ text, error }) => (error ? `${text}: ${error}` : text));

describe('the chip', () => {
  const chip = (key) => ({ key, context: { path: `/work/${key}` } });
  const sendText = (page, text) => (page.draft.patch({ text }), page.submitDraft());

  test('goes as it was at Send, through a retry and a reload, and does not come back with the words', async () => {
    const first = await openPage();
    first.keepUnsent('s', undefined);
    first.offeredChip.set(chip('a'));
    sendText(first, 'Go');
    first.offeredChip.set(chip('b'));
    await first.refuse(SendMessage, 'Disk full');
    const page = await openPage({ saved: first.tab.saved });
    page.offeredChip.set(chip('b'));
    page.retry(page.outbox.value[0]);
    expect((await page.refuse(SendMessage, 'Disk full')).context).toEqual({ path: '/work/a' });
    page.takeBack(page.outbox.value[0]);
    expect(page.draft.value).toEqual(written('Go'));
  });

  test('stays removed with its draft until the selection changes, and goes with no command', async () => {
    const page = await openPage();
    page.keepUnsent('s', { ...unsent('Go'), removedChip: 'a' });
    const shownAfter = (offered) => (page.offeredChip.set(offered), page.chipFor('Go')?.key);
    expect([undefined, chip('a'), chip('b'), chip('a')].map(shownAfter)).toEqual([
      undefined,
      undefined,
      'b',
      undefined,
    ]);
    page.removedChip.set('b');
    expect([chip('b'), chip('a')].map(shownAfter)).toEqual([undefined, undefined]);
    expect([{ ...chip('a'), key: 'a,1' }, chip('a'), chip('b')].map(shownAfter)).toEqual(['a,1', 'a', undefined]);
    for (let count = 0; count < 50; count++) page.removedChip.set(`other ${count}`);
    expect(shownAfter(chip('b'))).toBe('b');
    expect(['/compact', ' !ls'].map(page.chipFor)).toEqual([undefined, undefined]);
  });
});

test('a page in the side bar leaves alone what the page before it saved', async () => {
  const saved = { sessionId: 's', key: 'one', unsent: unsent('Mine') };
  expect((await openPage({ saved, key: 'one' })).draft.value.text).toBe('Mine');
  expect((await openPage({ saved, key: 'two' })).draft.value.text).toBe('');
});

test('a draft with images is saved at once when the keyboard leaves the page', async () => {
  const page = await openPage();
  page.keepUnsent('s', undefined);
  page.draft.set(written('Look', { images: [image] }));
  page.fire('blur');
  expect(page.waiting(KeepUnsent).at(-1).unsent.draft.text).toBe('Look');
});

describe('the outbox', () => {
  test('sends one message at a time, and holds each until it is acknowledged', async () => {
    const page = await openPage();
    for (const text of ['one', 'two']) {
      page.draft.patch({ text });
      page.submitDraft();
    }
    await page.pass();
    expect([page.draft.value.text, outboxOf(page)]).toEqual(['', ['one', 'two']]);
    expect(page.waiting(SendMessage)).toMatchObject([{ text: 'one' }]);
    await page.answer(SendMessage);
    expect([outboxOf(page), page.waiting(SendMessage)]).toMatchObject([['two'], [{ text: 'two' }]]);
  });

  test('keeps a refused message, goes on with the next, and retries under the same id', async () => {
    const page = await openPage();
    for (const text of ['one', 'two']) void page.send(written(text));
    const first = await page.refuse(SendMessage, 'Disk full');
    await page.answer(SendMessage);
    expect(outboxOf(page)).toEqual(['one: Disk full']);
    page.retry(page.outbox.value[0]);
    expect(outboxOf(page)).toEqual(['one']);
    expect(await page.answer(SendMessage)).toEqual(first);
    expect(outboxOf(page)).toEqual([]);
  });

  test.for([
    [{ live: false }, 1],
    [{ live: false, wakesOnMessage: true }, 0],
    [{ live: true }, 0],
  ])('of a session with %j asks for Resume %i times before it sends', async ([fields, resumes]) => {
    const page = await openPage(fields);
    void page.send(written('Go'));
    await page.pass();
    expect([page.waiting(ResumeSession).length, page.waiting(SendMessage).length]).toEqual([resumes, 1 - resumes]);
  });

  test('sends again after a reload what was cut off, but not what was refused, and resumes nothing', async () => {
    const page = await openPage({ live: false });
    page.keepUnsent('s', unsent('', [written('refused', { id: 'a', error: 'No' }), written('cut off', { id: 'b' })]));
    expect(await page.answer(SendMessage)).toMatchObject({ messageId: 'b' });
    expect([outboxOf(page), page.waiting(SendMessage), page.waiting(ResumeSession)]).toEqual([['refused: No'], [], []]);
  });

  test("takes over another tab's messages once, and leaves sending them to the user", async () => {
    const page = await openPage();
    page.draft.patch({ text: 'mine' });
    page.addUnsent(unsent('theirs', [written('left', { id: 'a' })]));
    page.addUnsent(unsent('', [written('left', { id: 'a' })]));
    await page.pass();
    expect([page.draft.value.text, outboxOf(page)]).toEqual(['mine\n\ntheirs', ['left: Its tab was closed.']]);
    expect(page.waiting(SendMessage)).toEqual([]);
  });
});

describe('the draft', () => {
  test('gets back what is taken back, withdrawn or interrupted, before what is being typed', async () => {
    const page = await openPage();
    page.draft.patch({ text: 'typing' });
    void page.send(written('refused', { images: [image] }));
    await page.refuse(SendMessage, 'No');
    page.takeBack(page.outbox.value[0]);
    void page.withdraw({ id: 'q', text: 'withdrawn' });
    await page.answer(WithdrawMessage, true);
    void page.interrupt();
    await page.answer(InterruptAndWithdraw, [{ text: 'first' }, { text: 'second' }]);
    expect(page.draft.value).toEqual({ text: 'first\n\nsecond\n\nwithdrawn\n\nrefused\n\ntyping', images: [image] });
    expect(outboxOf(page)).toEqual([]);
  });

  test('does not get back a message that Claude has read, and the user is told', async () => {
    const page = await openPage();
    page.attempt(page.withdraw({ id: 'q', text: 'late' }));
    await page.answer(WithdrawMessage, false);
    expect([page.draft.value.text, page.failure.value]).toEqual(['', 'Claude has already read that message.']);
  });

  test("stays in the tab's own state until the window has stored its latest version", async () => {
    const page = await openPage();
    page.keepUnsent('s', undefined);
    page.draft.patch({ text: 'new' });
    await page.answer(KeepUnsent);
    expect(page.tab.saved).toMatchObject({ unsent: unsent('new') });
    await page.answer(KeepUnsent);
    expect(page.tab.saved).toEqual({ sessionId: 's' });
  });

  test("is the tab's own copy if there is one, else the window's and what was typed meanwhile", async () => {
    const restored = await openPage({ saved: { unsent: unsent('newer') } });
    restored.keepUnsent('s', unsent('stored'));
    const fresh = await openPage();
    fresh.draft.patch({ text: 'early' });
    fresh.keepUnsent('s', unsent('stored'));
    expect([restored.draft.value.text, fresh.draft.value.text]).toEqual(['newer', 'stored\n\nearly']);
  });

  test('with an image is saved when the typing pauses, with the forms of open prompts only', async () => {
    const page = await openPage({ prompts: [{ id: 'open' }] });
    page.keepUnsent('s', { ...unsent(''), forms: { open: 'kept', answered: 'dropped' } });
    await page.answer(KeepUnsent);
    for (const text of ['a', 'ab']) {
      page.draft.set({ text, images: [image] });
      await page.pass(499);
    }
    expect(page.waiting(KeepUnsent)).toEqual([]);
    await page.pass(1);
    const draft = { text: 'ab', images: [image] };
    expect(page.waiting(KeepUnsent)).toEqual([{ unsent: { draft, outbox: [], forms: { open: 'kept' } } }]);
  });
});

test('the window writes once for a burst of typing, and forgets what is empty or has no session', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stored = new Map([['other', 'not a draft']]);
  const update = vi.fn((key, value) => (value === undefined ? stored.delete(key) : stored.set(key, value)));
  const store = new UnsentStore({ get: (key) => stored.get(key), keys: () => [...stored.keys()], update });
  const keep = (...pairs) =>
    Promise.all([...pairs.map(([id, text]) => store.keep(id, unsent(text))), vi.runAllTimersAsync()]);

  const kept = keep(['a', 'x'], ['a', 'xy'], ['b', 'z'], ['gone', 'z']);
  expect([store.get('a'), update.mock.calls]).toEqual([unsent('xy'), []]);
  await kept;
  expect(update).toHaveBeenCalledTimes(3);
  await keep(['b', '']);
  store.prune((id) => id !== 'gone');
  expect(Object.fromEntries(stored)).toEqual({ other: 'not a draft', 'unsent:a': unsent('xy') });
});

test('a second Withdraw of a message asks nothing, and does not say that Claude has read it', async () => {
  const page = await openPage();
  const message = { id: 'm', text: 'mine' };
  const first = page.withdraw(message);
  await page.answer(WithdrawMessage, true);
  await first;
  void page.withdraw(message);
  expect([page.waiting(WithdrawMessage), page.draft.value.text]).toEqual([[], 'mine']);
});
