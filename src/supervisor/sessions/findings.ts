// How what a run shows goes into its session's record.
import type { Abilities, Findings } from '../kinds/driver';
import type { Edits, SessionRecord } from '../store/record';
import { withReportedMode } from './permission-mode';

/** A bridge can go through any number of conversations, and every save writes their ids. */
const KEPT_CONVERSATIONS = 200;
const KEPT_EDITED_FILES = 100;

/** The model is written only here: the menu and `/model` both count once `claude` has accepted them. */
export function withFindings(record: SessionRecord, findings: Findings, can: Abilities): Edits {
  const { name, firstWords, model, mode, conversationId } = findings;
  return {
    name: name ?? record.name ?? firstWords ?? null,
    model: model ?? record.model,
    ...(mode && withReportedMode(record, mode, can)),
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
