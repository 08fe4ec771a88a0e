// Text that Belay writes as Markdown: an exported conversation, and an excerpt of a file for a message.
import { byParent, itemsOf } from '../../common/items';
import { oneLine } from '../../common/text';
import { readableResult, subjectOf } from '../../common/tools';
import { noticeText } from '../../common/turn-words';
import type { Image, Item } from '../../protocol/conversation';

const SUMMARY_LENGTH = 100;

/** A code block whose fence nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\r?\n$/, '')}\n${fence}`;
}

/** `mask` is applied to what the panel masks: replies and tool results. */
export function conversationAsMarkdown(name: string, items: Item[], mask: (text: string) => string): string {
  const blocks = [`# ${escapeHtml(name)}`];
  const children = byParent(itemsOf(items));

  const blockOf = (item: Item): string => {
    switch (item.kind) {
      case 'user':
        return paragraphs([item.text, ...imageNotes(item.images)]);
      case 'assistant':
        return mask(item.text);
      case 'thinking':
        return folded('Thinking', [mask(item.text)]);
      case 'stderr':
        return folded('Error output from claude', [fenced(mask(item.text))]);
      case 'notice':
        return escapeHtml(mask(noticeText(item, Date.now()))).replace(/^/gm, '> ');
      case 'tool':
        return folded(`${item.name}: ${oneLine(subjectOf(item.input), SUMMARY_LENGTH)}`, [
          fenced(JSON.stringify(item.input, null, 2), 'json'),
          ...(children.get(item.id) ?? []).map(blockOf),
          item.result ? fenced(mask(readableResult(item.name, item.result.text))) : '',
          ...imageNotes(item.result?.images),
        ]);
    }
  };

  let speaker: string | undefined;
  for (const item of children.get(undefined) ?? []) {
    const next = item.kind === 'user' ? 'You' : item.kind === 'notice' ? speaker : 'Claude';
    if (next !== speaker) blocks.push(`## ${next ?? ''}`);
    speaker = next;
    blocks.push(blockOf(item));
  }
  return `${paragraphs(blocks)}\n`;
}

function folded(summary: string, blocks: string[]): string {
  return paragraphs([`<details>\n<summary>${escapeHtml(summary)}</summary>`, ...blocks, '</details>']);
}

function imageNotes(images: Image[] = []): string[] {
  return images.map(({ mediaType }) => `_(${mediaType}, not exported)_`);
}

function paragraphs(blocks: string[]): string {
  return blocks.filter((block) => block !== '').join('\n\n');
}

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}
