// How a page follows its conversation, and notices that its window is gone.
import { describe, expect, test, vi } from 'vitest';
import { ReadOlder, WatchConversation } from '../../../src/protocol/conversation';
import { Ping } from '../../../src/protocol/panel';
import { session } from '../extension/sessions';
import { openPage } from './fake-host';

const item = (id) => ({ id, kind: 'assistant', text: id });
const pageOf = (ids, older = null) => ({ items: [...ids].map(item), older });

async function following(snapshot) {
  const page = await openPage();
  void page.follow();
  await page.answer(WatchConversation, { cursor: 'first', snapshot, changes: [] });
  const update = async (fields) => {
    await page.pass(30);
    return page.answer(WatchConversation, { cursor: crypto.randomUUID(), changes: [], ...fields });
  };
  const shown = () => [...page.conversation.value.items.values()].map(({ text }) => text).join('');
  return { ...page, update, shown };
}

describe('a conversation', () => {
  test('is its snapshot and the changes after it, each asked for from the last cursor', async () => {
    const page = await following(pageOf('ab'));
    const changes = [
      { op: 'append', id: 'a', text: '!' },
      { op: 'remove', id: 'b' },
      { op: 'put', item: item('c') },
    ];
    expect(await page.update({ changes, details: { model: 'opus' } })).toEqual({ cursor: 'first' });
    await page.update({});
    expect([page.shown(), page.details.value]).toEqual(['a!c', { model: 'opus' }]);
  });

  test('is asked for one update at a time, with a pause, and an empty poll redraws nothing', async () => {
    const page = await following(pageOf('a'));
    const before = page.conversation.value;
    expect(page.waiting(WatchConversation)).toEqual([]);
    await page.pass(60_000);
    expect(page.waiting(WatchConversation)).toHaveLength(1);
    await page.update({ cursor: 'first' });
    expect(page.conversation.value).toBe(before);
  });

  test('stays on show through a failure, whose message goes with the next answer', async () => {
    const page = await following(pageOf('a'));
    await page.pass(30);
    await page.refuse(WatchConversation, 'No supervisor');
    await page.pass(1_999);
    expect([page.shown(), page.conversation.value.error]).toEqual(['a', 'No supervisor']);
    expect(page.waiting(WatchConversation)).toEqual([]);
    expect(await page.update({ cursor: 'first' })).toEqual({ cursor: 'first' });
    expect(page.conversation.value.error).toBeUndefined();
  });

  test.for([{ session: undefined }, { link: 'failed' }])('is not asked for while the facts are %o', async (facts) => {
    const page = await openPage();
    page.facts.patch(facts);
    void page.follow();
    await page.pass(60_000);
    expect(page.waiting(WatchConversation)).toEqual([]);
    page.facts.patch({ session: session(), link: 'connected' });
    await page.pass();
    expect(page.waiting(WatchConversation)).toHaveLength(1);
  });

  test('loads each older page once, and keeps it when a new snapshot overlaps', async () => {
    const page = await following(pageOf('cd', 'before c'));
    void page.loadOlder();
    void page.loadOlder();
    expect(page.waiting(ReadOlder)).toEqual([{ older: 'before c' }]);
    await page.answer(ReadOlder, pageOf('ab', 'before a'));
    await page.update({ snapshot: pageOf('de', 'before d') });
    expect([page.shown(), page.conversation.value.older]).toEqual(['abcde', 'before a']);
  });

  test('drops what it has, and an older page that was on its way, for a snapshot that does not overlap', async () => {
    const page = await following(pageOf('cd', 'before c'));
    void page.loadOlder();
    await page.update({ snapshot: pageOf('xy', 'before x') });
    await page.answer(ReadOlder, pageOf('ab'));
    expect([page.shown(), page.conversation.value.older]).toEqual(['xy', 'before x']);
  });
});

describe('the connection', () => {
  test('is pinged after 8 s of silence, lost after 12 s, and back with any message', async () => {
    const page = await openPage();
    page.watchConnection();
    const after = async (ms) => (await page.pass(ms), [page.waiting(Ping).length, page.disconnected.value]);
    expect([await after(7_999), await after(1), await after(3_999), await after(1)]).toEqual([
      [0, false],
      [1, false],
      [1, false],
      [1, true],
    ]);
    await page.answer(Ping);
    expect([await after(0), await after(12_000)]).toEqual([
      [0, false],
      [1, true],
    ]);
  });

  test("is not lost through a laptop's sleep", async () => {
    const page = await openPage();
    page.watchConnection();
    vi.setSystemTime(Date.now() + 3_600_000);
    await page.pass(2_000);
    expect(page.disconnected.value).toBe(false);
  });
});
