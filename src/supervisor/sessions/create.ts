import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isBridge } from '../../common/kinds';
import { randomHex } from '../../system/files';
import { BelayError } from '../../protocol/errors';
import type { NewSession } from '../../protocol/sessions';
import type { Environment } from '../../protocol/supervisor';
import { checkExtraArgs } from '../claude/arguments';
import { recordConsent } from '../claude/consent';
import { configDirOf } from '../claude/environment';
import { firstWordsOf } from '../conversation/transcript-page';
import { findTranscript, lastMessage } from '../claude/transcript';
import { addWorktree, removeWorktree } from '../work/worktrees';
import type { SessionRecord } from '../store/record';
import { checkFolder } from './launch';
import { resume } from './operations';
import type { Registry } from './registry';
import type { Session } from './session';

/** Starts a session, or throws and leaves no record. A folder's Server Mode bridge is used again, if it has one. */
export async function createSession(
  registry: Registry,
  request: NewSession,
  environment: Environment,
): Promise<Session> {
  if (!isAbsolute(request.folder)) throw new BelayError(`"${request.folder}" is a relative path. Give the whole path.`);
  checkFolder(request.folder);
  checkExtraArgs(request.args ?? []);
  const record = { ...newRecord(registry, request, environment), ...inherited(registry, request) };
  if (request.resume !== undefined) Object.assign(record, await continuing(record, request.resume, request.fork));
  if (!request.worktree) return start(registry, record, request, environment);

  if (record.kind === 'server')
    throw new BelayError('A Server Mode bridge makes its own worktrees. Set belay.server.spawnMode to "worktree".');
  Object.assign(record, await addWorktree(record, environment));
  return start(registry, record, request, environment).catch(async (error: unknown) => {
    if (!registry.has(record.id)) await removeWorktree(record, environment);
    throw error;
  });
}

async function start(
  registry: Registry,
  record: SessionRecord,
  request: NewSession,
  environment: Environment,
): Promise<Session> {
  if (request.trust) await recordConsent(environment, record.cwd, isBridge(record.kind));

  const bridge = registry
    .all()
    .find(({ record: other }) => record.kind === 'server' && other.kind === 'server' && other.folder === record.folder);
  if (bridge) return reuse(bridge, record, environment);

  const session = registry.add(record);
  await session.exclusively(async () => {
    try {
      await session.launch(environment);
    } catch (error) {
      if (session.phase.is === 'ended') {
        registry.remove(session);
        await session.forget();
      }
      throw error;
    }
  });
  return session;
}

async function reuse(bridge: Session, wanted: SessionRecord, environment: Environment): Promise<Session> {
  const { args, permissionMode, bypassConfirmed, configDir, name } = wanted;
  await resume(bridge, environment, { args, permissionMode, bypassConfirmed, configDir });
  // One that was running already has kept its own choices.
  const has = bridge.record;
  const otherMode = permissionMode !== null && permissionMode !== (has.permissionMode ?? 'default');
  if (otherMode || (args.length > 0 && !isDeepStrictEqual(args, has.args))) {
    throw new BelayError(
      `This folder's bridge, ${bridge.id}, is running with another permission mode or other arguments. Stop it first.`,
    );
  }
  if (name) await bridge.update({ name });
  return bridge;
}

/** A fork works where and as its original does. Bypassing permissions is confirmed for one session only. */
function inherited(registry: Registry, { fork, resume, permissionMode }: NewSession): Partial<SessionRecord> {
  const original = fork && registry.all().find(({ record }) => record.conversationIds.at(-1) === resume)?.record;
  if (!original) return {};
  const { folder, cwd, worktree, model, args } = original;
  const mode = original.permissionMode === 'bypassPermissions' ? 'default' : original.permissionMode;
  return { folder, cwd, worktree, model, args, permissionMode: permissionMode ?? mode };
}

function newRecord(registry: Registry, request: NewSession, environment: Environment): SessionRecord {
  let id;
  do id = randomHex(4);
  while (registry.has(id));
  const folder = realpathSync.native(request.folder);
  return {
    id,
    kind: request.kind,
    name: request.name ?? null,
    folder,
    cwd: folder,
    createdAt: Date.now(),
    args: request.args ?? [],
    permissionMode: request.permissionMode ?? null,
    bypassConfirmed: request.permissionMode === 'bypassPermissions' && request.confirmed === true,
    model: null,
    size: request.size,
    claudePath: '',
    configDir: configDirOf(environment, folder),
    account: { salt: randomHex(16), hash: '' },
    conversationIds: [],
    runs: [],
    outcome: null,
    deaths: 0,
    costUsd: null,
    messageIds: [],
  };
}

async function continuing(
  record: SessionRecord,
  conversationId: string,
  fork = false,
): Promise<Partial<SessionRecord>> {
  if (record.kind === 'server') {
    throw new BelayError('A Server Mode bridge cannot resume a conversation. Choose the kind "interactive" for that.');
  }
  const id = conversationId.toLowerCase();
  const transcript = findTranscript(record.configDir, record.cwd, id);
  if (!transcript || !(await lastMessage(transcript))) {
    throw new BelayError(
      `There is no conversation "${conversationId}" in ${record.configDir}. Give its whole id, a UUID.`,
    );
  }
  const name = record.name ?? (await firstWordsOf(transcript));
  return fork ? { name, forkOf: id, costUsd: 0 } : { name, conversationIds: [id] };
}
