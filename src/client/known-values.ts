// A newer supervisor may send values that this client does not know. Every answer passes through here, where each such
// value becomes its nearest safe case, so that no view needs a guard. Error codes, permission modes and suggestions
// stay as they are: their readers only look for the ones that they can act on.
import { KIND_LABELS, STATUS_LABELS } from '../common/labels';
import { LANDING_LABELS } from '../common/landing';
import { FAILURES } from '../common/turn-words';
import { FILE_STATUSES, ListChanges, UndoChanges, type FileChange } from '../protocol/changes';
import { ReadOlder, WatchConversation, type Change, type Item, type Page } from '../protocol/conversation';
import { ListChangedFiles } from '../protocol/history';
import { Diagnose, ListExternal } from '../protocol/machine';
import type { Request } from '../protocol/request';
import type { ServedConversation, SessionView } from '../protocol/session';
import { CreateSession, WatchSessions } from '../protocol/sessions';
import { isWaitCause } from '../protocol/turn';
import { WatchWorktree } from '../protocol/worktrees';

const NEEDS_NEWER = 'This part of the conversation needs a newer Belay to show it.';

const OUTCOMES = { done: 1, failed: 1, interrupted: 1 };

const READERS = new Map([
  reader(WatchSessions, (update) => ({ ...update, changed: update.changed.map(knownSession) })),
  reader(CreateSession, knownSession),
  reader(WatchWorktree, (progress) => ({ ...progress, session: progress.session && knownSession(progress.session) })),
  reader(ListExternal, (list) => list.map(knownServed)),
  reader(ReadOlder, knownPage),
  reader(WatchConversation, ({ snapshot, changes, ...rest }) => ({
    ...rest,
    ...(snapshot && { snapshot: knownPage(snapshot) }),
    changes: changes.flatMap(knownChange),
  })),
  reader(Diagnose, (findings) =>
    findings.map((one) => ({ ...one, verdict: known(one.verdict, { ok: 1, warning: 1, failure: 1 }) ?? 'warning' })),
  ),
  reader(ListChanges, (changes) => changes && { ...changes, files: changes.files.map(knownFile) }),
  reader(UndoChanges, (undoing) => undoing && { ...undoing, files: undoing.files.map(knownFile) }),
  reader(ListChangedFiles, (files) =>
    files.map((one) => ({ ...one, change: known(one.change, { added: 1, modified: 1, deleted: 1 }) ?? 'modified' })),
  ),
]);

export function withKnownValues<Params, Result>({ method }: Request<Params, Result>, answer: Result): Result {
  return (READERS.get(method)?.(answer as never) ?? answer) as Result;
}

function reader<Params, Result>(
  { method }: Request<Params, Result>,
  read: (answer: Result) => NoInfer<Result>,
): [string, (answer: never) => unknown] {
  return [method, read];
}

/** The value, if it is a key of `all`. The compiler makes sure that `all` has every value of the type. */
function known<Value extends string>(value: Value, all: Record<NoInfer<Value>, unknown>): Value | undefined {
  return Object.hasOwn(all, value) ? value : undefined;
}

function knownSession(session: SessionView): SessionView {
  const { kind, status, live, movingTo, attention, conversations, lastTurn, waiting, failure, landing } = session;
  return {
    ...session,
    // The panel can show the conversation of any kind, and the supervisor refuses what that kind cannot do.
    kind: known(kind, KIND_LABELS) ?? 'direct',
    movingTo: movingTo && (known(movingTo, KIND_LABELS) ?? 'direct'),
    status: known(status, STATUS_LABELS) ?? (live ? 'running' : 'exited'),
    // Dropping it leaves the notification to a window that can word it.
    attention: attention && known(attention.about, { needs_input: 1, finished: 1, crashed: 1 }) ? attention : null,
    conversations: conversations.map(knownServed),
    // "Finished" is only ever said of a turn that is known to be done.
    lastTurn: lastTurn && { ...lastTurn, outcome: known(lastTurn.outcome, OUTCOMES) ?? 'failed' },
    waiting: waiting && { ...waiting, for: isWaitCause(waiting.for) ? waiting.for : 'overloaded' },
    failure: failure && (known(failure, FAILURES) ?? 'other'),
    // Its text still says what it is.
    landing: landing ? { ...landing, state: known(landing.state, LANDING_LABELS) ?? 'failed' } : null,
  };
}

function knownFile(file: FileChange): FileChange {
  return { ...file, status: FILE_STATUSES.includes(file.status) ? file.status : 'modified' };
}

function knownServed(served: ServedConversation): ServedConversation {
  return { ...served, status: known(served.status, STATUS_LABELS) ?? 'running' };
}

function knownPage(page: Page): Page {
  return { ...page, items: page.items.map(knownItem) };
}

function knownChange(change: Change): Change[] {
  if (!known(change.op, { put: 1, append: 1, result: 1, remove: 1 })) return [];
  return [change.op === 'put' ? { ...change, item: knownItem(change.item) } : change];
}

function knownItem(item: Item): Item {
  if (item.kind === 'notice')
    return { ...item, level: known(item.level, { info: 1, warning: 1, error: 1 }) ?? 'warning' };
  if (known(item.kind, { user: 1, assistant: 1, thinking: 1, tool: 1, shell: 1, stderr: 1 })) return item;
  const text = 'text' in item && typeof item.text === 'string' ? item.text : NEEDS_NEWER;
  return { id: item.id, at: item.at, parent: item.parent, kind: 'notice', level: 'info', text };
}
