// `claude` merges queued messages into one record, while the feed gives them one by one.
import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { applyChange, itemsOf } from '../../../src/common/items';
import { WatchConversation } from '../../../src/protocol/conversation';
import { RestartSession } from '../../../src/protocol/sessions';
import { ConversationFeed } from '../../../src/supervisor/conversation/feed';
import { test } from './support/machine';

const textsOf = (items) => [...items].filter(({ kind }) => kind === 'user').map(({ text }) => text);
const merged = (a, b) => ({ type: 'user', uuid: b, mergedSendUuids: [a], message: { content: 'a\nb' } });

test.for([0, 1])(
  'merged messages show once and in order when the journal has only %i of them',
  async (known, { machine }) => {
    const id = await machine.working('go');
    const claude = machine.claude(id);
    const ids = { a: randomUUID(), b: randomUUID() };
    const send = (text) => machine.send(id, text, { messageId: ids[text] });
    if (known) await send('a');
    claude.record(merged(ids.a, ids.b));
    const { snapshot, cursor } = await machine.call(WatchConversation, { id });
    expect(textsOf(snapshot.items)).toEqual(['go']);

    for (const text of ['a', 'b'].slice(known)) await send(text);
    for (const uuid of [ids.a, ids.b])
      claude.print({ type: 'command_lifecycle', command_uuid: uuid, state: 'started' });
    claude.ask('Bash', { command: 'true' });
    await machine.waitFor(id, 'needs_input');
    const items = itemsOf(snapshot.items);
    for (const change of (await machine.call(WatchConversation, { id, cursor })).changes) applyChange(items, change);
    expect(textsOf(items.values())).toEqual(['go', 'a', 'b']);
  },
);

test('merged messages from before the live run show as the transcript has them', async ({ machine }) => {
  const id = await machine.used();
  machine.claude(id).record(merged(randomUUID(), randomUUID()));
  machine.clock.advance(1_000);
  await machine.call(RestartSession, { id });
  const { snapshot } = await machine.call(WatchConversation, { id });
  expect(textsOf(snapshot.items)).toEqual(['hello', 'a\nb']);
});

test('a snapshot that a new run has overtaken is read again', async ({ machine }) => {
  const pages = ['of the old run, with messages of the new one', 'of the new run'];
  const source = { known() {}, runId: () => (pages.length < 2 ? 'new' : 'old'), read: () => ({ page: pages.shift() }) };
  const feed = new ConversationFeed(machine.clock, source);
  expect((await feed.read(undefined, {})).snapshot).toBe('of the new run');
});
