// Copies what a run reports into its session's record.
import type { RunReport } from '../kinds/driver';
import type { Edits, SessionRecord } from '../store/record';
import { withReportedMode } from './permission-mode';

/** A bridge can go through any number of conversations, and every save writes their ids. */
const KEPT_CONVERSATIONS = 200;
const KEPT_EDITED_FILES = 100;

/** A session's model changes only here: the menu and `/model` both count once `claude` has accepted them. */
export function withReport(record: SessionRecord, report: RunReport): Edits {
  const { name, firstWords, model, mode, modeSwitched, conversationId } = report;
  return {
    name: name ?? record.name ?? firstWords ?? null,
    model: model ?? record.model,
    ...(mode && withReportedMode(record, mode, modeSwitched)),
    ...(conversationId && withConversation(record, conversationId)),
  };
}

export function withEditedFiles({ editedFiles = [] }: SessionRecord, more: string[] = []): Edits {
  return { editedFiles: [...new Set([...editedFiles, ...more])].slice(-KEPT_EDITED_FILES) };
}

function withConversation({ conversationIds }: SessionRecord, current: string): Edits {
  if (current === conversationIds.at(-1)) return {};
  return { conversationIds: [...conversationIds.filter((id) => id !== current), current].slice(-KEPT_CONVERSATIONS) };
}
