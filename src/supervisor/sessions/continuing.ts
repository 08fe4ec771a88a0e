// What a new session takes over when it resumes or forks a conversation.
import { BelayError } from '../../protocol/errors';
import { transcriptEnd } from '../claude/live-branch';
import { findTranscript } from '../claude/transcript';
import { findCut } from '../history/cut';
import { nameOf } from '../history/names';
import { DRIVERS } from '../kinds';
import type { SessionRecord } from '../store/record';
import { inheritedMode } from './permission-mode';
import type { Registry } from './registry';
import type { Session } from './session';

export async function continuing(
  registry: Registry,
  fresh: SessionRecord,
  conversationId: string,
  fork = false,
): Promise<SessionRecord> {
  if (DRIVERS[fresh.kind].can.serveMany) {
    throw new BelayError('A Server Mode bridge cannot resume a conversation. Choose the kind "interactive" for that.');
  }
  const id = conversationId.toLowerCase();
  const original = lastSessionOn(registry, id);
  await original?.lookAgain();
  const record = original ? inherit(fresh, original, fork) : fresh;
  const transcript = findTranscript(record.configDir, record.cwd, id);
  const end = transcript && (await transcriptEnd(transcript));
  const unusedFork = end ? undefined : original?.record;
  if (unusedFork?.forkOf && unusedFork.conversationIds.at(-2) === unusedFork.forkAfter) {
    const { forkOf, forkAt, name } = unusedFork;
    return { ...record, name: record.name ?? name, forkOf, forkAt, costUsd: 0 };
  }
  if (!end) {
    throw new BelayError(
      original
        ? `That conversation has no saved message, so there is nothing to ${fork ? 'fork' : 'continue'}. Send one first, or start a new session.`
        : `There is no conversation "${conversationId}" in ${record.configDir}. Give its whole id, a UUID.`,
    );
  }
  const name = record.name ?? (await nameOf(registry.services.store, transcript));
  return fork
    ? { ...record, name, forkOf: id, forkAt: end, costUsd: 0 }
    : { ...record, name, conversationIds: [id], savedId: id };
}

/** A fork that ends before a message of the user's, or after a reply. */
export async function forkedAt(fresh: SessionRecord, original: Session, messageId: string): Promise<SessionRecord> {
  await original.lookAgain();
  const { conversationId, kept, shellResults } = await findCut(original.record, messageId);
  const { configDir, namedConfigDir } = original.record;
  const record = { ...inherit(fresh, original, true), configDir, namedConfigDir, pendingResults: shellResults };
  return kept ? { ...record, forkOf: conversationId, forkAt: kept, costUsd: 0 } : record;
}

function lastSessionOn(registry: Registry, conversationId: string): Session | undefined {
  const has = ({ record, can }: Session): boolean =>
    can.serveMany ? record.conversationIds.includes(conversationId) : record.conversationIds.at(-1) === conversationId;
  const ranUntil = ({ record }: Session): number => record.outcome?.at ?? Number.MAX_SAFE_INTEGER;
  return registry
    .all()
    .filter(has)
    .sort((a, b) => ranUntil(b) - ranUntil(a))[0];
}

/** The mode, unless the user has just chosen one. A fork also gets its original's folders, model and arguments. */
function inherit(fresh: SessionRecord, { record, can }: Session, fork: boolean): SessionRecord {
  const { folder, cwd, worktree, model, effort, addedDirs, args } = record;
  return {
    ...fresh,
    ...(fresh.permissionMode === null && inheritedMode(record, can.serveMany === true, fresh.createdAt)),
    ...(fork && !can.serveMany && { folder, cwd, worktree, model, effort, addedDirs, args }),
  };
}
