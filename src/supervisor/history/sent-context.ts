// Reads back what of the editor went with a message, so that an edit of the message can take it along.
import { isContextBlock, sentContextOf } from '../../common/editor-context';
import { MAX_SELECTION_LENGTH, type EditorContext } from '../../protocol/editor-context';
import { textsOf } from '../claude/items';
import type { TranscriptRecord } from '../claude/transcript';

/** Of merged messages, the last that had any. */
export function editorContextIn(record: TranscriptRecord): EditorContext | undefined {
  const content =
    record.type === 'user' ? record.message.content : record.type === 'attachment' && record.attachment.prompt;
  const block = textsOf(content || '').findLast(isContextBlock);
  const sent = block && sentContextOf([block]);
  if (!sent) return undefined;
  const { path, lines, cell } = sent;
  // A selection's text lies between the block's first line and its last paragraph, which has the notes.
  const notesAt = lines ? block.lastIndexOf('\n\n') : 0;
  const [text, notes] = [block.slice(block.indexOf('\n') + 1, notesAt), block.slice(notesAt)];
  const truncated = text.length > MAX_SELECTION_LENGTH || notes.includes('only its start');
  return {
    path,
    worktreePath: /your own copy, (.+?)\. It may/.exec(notes)?.[1],
    selection: lines && { lines, cell, text: text.slice(0, MAX_SELECTION_LENGTH), truncated },
  };
}
