// Copies what a run reports into its session's record.
import { DEFAULT_EFFORT } from '../../protocol/effort';
import { realPath } from '../../system/paths';
import type { Activity, RunReport } from '../kinds/driver';
import type { EndedTurn } from '../kinds/turn';
import type { Edits, SessionRecord } from '../store/record';
import { withTurn } from './last-turn';
import { withSeenMode } from './permission-mode';

/** A bridge can go through any number of conversations, and every save writes their ids. */
const KEPT_CONVERSATIONS = 200;
const KEPT_EDITED_FILES = 100;
const KEPT_SHELL_RESULTS = 10;

/** A session's model changes only here: the menu and `/model` both count once `claude` has accepted them. */
export function withReport(record: SessionRecord, report: RunReport): Edits {
  const { name, firstWords, model, effort, mode, configDir, conversationId, resumedId, lastTurn } = report;
  const conversation = conversationId ? withConversation(record, conversationId) : {};
  return {
    name: name ?? record.name ?? firstWords ?? null,
    ...(firstWords && !name && record.name === null && { untitled: { name: firstWords, tries: 0 } }),
    model: model ?? record.model,
    ...(effort && { effort: effort === DEFAULT_EFFORT ? undefined : effort }),
    ...((report.shellResult ?? report.deliveredResults) && withResults(record, report)),
    resumedId: resumedId ?? record.resumedId,
    ...(mode && withSeenMode(record, mode)),
    ...(configDir && withConfigDir(record, configDir)),
    ...conversation,
    ...(lastTurn && withSavedId(record, lastTurn)),
    ...(lastTurn && withTurn({ ...record, ...conversation }, lastTurn)),
  };
}

export function withConfigDir(record: SessionRecord, configDir: string): Edits {
  const same = configDir === record.configDir || realPath(configDir) === realPath(record.configDir);
  return same ? {} : { configDir, namedConfigDir: record.namedConfigDir ?? record.configDir };
}

/** What is worth keeping of the activity of a run that has ended. */
export function withLeftovers(record: SessionRecord, { editedFiles = [], planLimits }: Activity): Edits {
  return {
    editedFiles: [...new Set([...(record.editedFiles ?? []), ...editedFiles])].slice(-KEPT_EDITED_FILES),
    planLimits: planLimits?.length ? planLimits : record.planLimits,
  };
}

function withResults({ pendingResults = [] }: SessionRecord, { shellResult, deliveredResults = [] }: RunReport): Edits {
  const others = pendingResults.filter(({ id }) => id !== shellResult?.id && !deliveredResults.includes(id));
  return { pendingResults: others.concat(shellResult ?? []).slice(-KEPT_SHELL_RESULTS) };
}

/** A run repeats its last turn in each report, also once it has gone on to another conversation. */
function withSavedId({ conversationIds, lastTurn }: SessionRecord, turn: EndedTurn): Edits {
  const gotReply = !turn.local && (turn.progressed || turn.outcome === 'done');
  return gotReply && turn.at > (lastTurn?.at ?? 0) ? { savedId: conversationIds.at(-1) } : {};
}

function withConversation({ conversationIds }: SessionRecord, current: string): Edits {
  if (current === conversationIds.at(-1)) return {};
  const ids = [...conversationIds.filter((id) => id !== current), current];
  return { conversationIds: ids.slice(-KEPT_CONVERSATIONS), switched: true };
}
