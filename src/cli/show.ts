import type { Command } from 'commander';
import { followConversation } from '../client/follow';
import { applyChange, itemsOf, type Items } from '../common/items';
import { maskSecrets } from '../common/redact';
import { plural, revealInvisible } from '../common/text';
import { subjectOf } from '../common/tools';
import { noticeText } from '../common/turn-words';
import type { Item, Page, QueuedMessage } from '../protocol/conversation';
import type { Prompt } from '../protocol/session';
import { GetSettings } from '../protocol/supervisor';
import { client, findSession, print, printJson, sessionCommand } from './context';

interface Entry {
  role: 'user' | 'assistant' | 'tool' | 'notice';
  text: string;
  id: string;
  /** A message that Claude has not taken up yet. */
  queued?: true;
}

type Mask = (text: string) => string;

export function addShowCommand(program: Command): void {
  sessionCommand(program, 'show', 'print the conversation')
    .option('--json', 'for programs; with --follow, an object a line')
    .option('--follow', 'keep printing as it goes on')
    .action(show);
}

async function show(prefix: string, { json, follow }: { json?: boolean; follow?: boolean }): Promise<void> {
  const { id, prompts } = await findSession(prefix);
  const mask: Mask = (await client.deliver(GetSettings, {})).maskSecrets ? maskSecrets : (text) => text;
  const printer = json ? jsonLines(mask) : runningText(mask);
  let items: Items = new Map();
  for await (const { snapshot, changes, details } of followConversation(client, id)) {
    if (snapshot) items = itemsOf([...olderNotice(snapshot), ...snapshot.items]);
    for (const change of changes) applyChange(items, change);
    if (!follow) {
      const entries = [
        ...[...items.values()].flatMap((item) => entryOf(item, mask) ?? []),
        ...(details?.queue ?? []).map(queued),
      ];
      if (json) return printJson(entries);
      return print(
        [...entries.map((entry) => `${heading(entry)}${entry.text}\n\n`), ...prompts.map(formatPrompt)].join(''),
      );
    }
    const touched = snapshot
      ? items.keys()
      : new Set(changes.map((change) => (change.op === 'put' ? change.item.id : change.id)));
    for (const touchedId of touched) {
      const item = items.get(touchedId);
      if (item) printer(item);
    }
  }
}

function olderNotice({ older, turns }: Page): Item[] {
  const text = `The newest ${plural(turns, 'turn')} are shown. There are more before them, in Claude Code's transcript.`;
  return older ? [{ kind: 'notice', level: 'info', id: 'older', at: 0, text }] : [];
}

/** The whole input that "belay allow" would approve, unmasked. */
function formatPrompt({ id, tool, input }: Prompt): string {
  const fields = Object.entries(input).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value, undefined, 2)}\n`,
  );
  return `── prompt ${id.slice(0, 8)}: ${tool}\n${revealInvisible(fields.join(''))}\n`;
}

function queued({ id, text }: QueuedMessage): Entry {
  return { role: 'user', text, id, queued: true };
}

function entryOf(item: Item, mask: Mask): Entry | undefined {
  const { id } = item;
  switch (item.kind) {
    case 'user':
      return { role: 'user', text: '[image] '.repeat(item.images?.length ?? 0) + item.text, id };
    case 'assistant':
      return item.text ? { role: item.parent ? 'tool' : 'assistant', text: mask(item.text), id } : undefined;
    case 'tool': {
      const call = `${item.name}: ${revealInvisible(subjectOf(item.input))}`;
      return { role: 'tool', text: item.result ? `${call}\n${mask(item.result.text)}` : call, id };
    }
    case 'notice':
      return { role: 'notice', text: mask(noticeText(item, Date.now())), id };
    case 'stderr':
      return { role: 'notice', text: mask(item.text), id };
    case 'thinking':
      return undefined;
  }
}

function heading({ role, queued }: Entry): string {
  return `── ${role}${queued ? ' (queued)' : ''}\n`;
}

/** Prints each entry once, when it is whole. */
function jsonLines(mask: Mask): (item: Item) => void {
  const printed = new Set<string>();
  return (item) => {
    const whole = item.kind === 'tool' ? item.result : !('streaming' in item && item.streaming);
    const entry = whole && !printed.has(item.id) && entryOf(item, mask);
    if (!entry) return;
    printed.add(item.id);
    printJson(entry, 0);
  };
}

/** Prints what is new of each entry, also after a new snapshot. */
function runningText(mask: Mask): (item: Item) => void {
  const printed = new Map<string, number>();
  let last: string | undefined;
  return (item) => {
    const entry = entryOf(item, mask);
    // A message never grows, though the transcript may come to show it merged with earlier ones.
    if (!entry || (item.kind === 'user' && printed.has(item.id))) return;
    // A word that is still arriving may turn out to be a secret.
    const end = 'streaming' in item && item.streaming ? lastSpace(entry.text) + 1 : entry.text.length;
    const start = printed.get(item.id) ?? 0;
    if (end <= start) return;
    print((item.id === last ? '' : (last ? '\n\n' : '') + heading(entry)) + entry.text.slice(start, end));
    printed.set(item.id, end);
    last = item.id;
  };
}

function lastSpace(text: string): number {
  return Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n'));
}
