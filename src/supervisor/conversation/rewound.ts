// A transcript says itself what a rewind has abandoned. The journals and Belay's notices go by the rewind's times.
import type { Items } from '../../common/items';
import type { Item } from '../../protocol/conversation';
import type { SessionRecord } from '../store/record';

const REWOUND = 'You went back to an earlier message. Claude no longer sees what followed it.';

/** Deletes what was abandoned from the journals' items, and returns the notices that are still to be shown. */
export function dropAbandoned({ rewinds = [] }: SessionRecord, journal: Items, notices: Item[]): Item[] {
  // The journal has a message from when `claude` took it up, which can be a moment before the transcript's time.
  const spans = rewinds.map((one) => ({ ...one, from: journal.get(one.firstId ?? '')?.at ?? one.sentAt }));
  for (const { id, at } of journal.values())
    if (spans.some(({ from, doneAt }) => at >= from && at < doneAt)) journal.delete(id);
  // What Belay noted during the rewind may quote messages that were never delivered.
  const kept = notices.filter(({ at }) => !spans.some(({ from, askedAt }) => at >= from && at < askedAt));
  const at = rewinds.at(-1)?.doneAt;
  if (at === undefined) return kept;
  const rewound: Item = { kind: 'notice', level: 'info', text: REWOUND, id: `rewind:${at}`, at };
  return [...kept, rewound].sort((a, b) => a.at - b.at);
}
