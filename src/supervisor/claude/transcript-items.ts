import type { Change } from '../../protocol/conversation';
import {
  assistantChanges,
  harnessChanges,
  notice,
  resultChanges,
  textAndImages,
  userChanges,
  type Origin,
} from './items';
import type { Content } from './stream';
import { messageIdsOf, type TranscriptRecord } from './transcript';

export const COMPACTED = 'The conversation was compacted: Claude now works from a summary of what came before.';

/** What a transcript's record shows. `index` is its place in the model's reply, for a record that does not say. */
export function recordChanges(record: TranscriptRecord, index = 0, parent?: string): Change[] {
  if (record.isSidechain && !parent) return [];
  const origin = { uuid: record.uuid, at: Date.parse(record.timestamp ?? '') || 0, parent };
  try {
    switch (record.type) {
      case 'assistant':
        return assistantChanges(record, origin, record.apiBlockIndex ?? index);
      case 'user': {
        const results = resultChanges(record.message.content);
        if (results.length > 0 || parent || record.isMeta || record.isCompactSummary) return results;
        return spokenChanges(record.message.content, origin);
      }
      case 'attachment': {
        const uuid = messageIdsOf(record).at(-1);
        return uuid && !parent ? spokenChanges(record.attachment.prompt ?? '', { ...origin, uuid }) : [];
      }
      case 'system':
        if (record.subtype === 'compact_boundary') return [notice(origin, 'info', COMPACTED)];
        return record.subtype === 'local_command' ? spokenChanges(record.content ?? '', origin) : [];
      default:
        return [];
    }
  } catch {
    // A record of a known type in an unknown shape is passed over, like one of an unknown type.
    return [];
  }
}

function spokenChanges(content: Content, origin: Origin): Change[] {
  return harnessChanges(textAndImages(content).text, origin) ?? userChanges(content, origin);
}
