// Everything that is checked and worked out before a run starts. Nothing here changes a session.
import { existsSync, statSync } from 'node:fs';
import { isBridge } from '../../common/kinds';
import { ifExists, randomHex } from '../../system/files';
import { realPath } from '../../system/paths';
import { addressFor } from '../../ipc/sockets';
import { BelayError } from '../../protocol/errors';
import type { KeeperSpec } from '../../protocol/keeper';
import type { Settings } from '../../protocol/settings';
import type { Environment } from '../../protocol/supervisor';
import { checkExtraArgs } from '../claude/arguments';
import { checkConsent } from '../claude/consent';
import { accountHash, configDirOf, scrub } from '../claude/environment';
import { locateClaude, type Program } from '../claude/locate';
import { agentLinkOf } from '../ssh-agent';
import type { RunRecord, SessionRecord } from '../store/record';
import type { Services } from './session';

export interface PreparedLaunch {
  /** The session's record with the new run in it. */
  record: SessionRecord;
  run: RunRecord;
  spec: KeeperSpec;
  notice?: string;
}

/** Throws what would keep a session like this from starting, short of another agent on its conversation. */
export async function checkLaunch(services: Services, record: SessionRecord, client: Environment): Promise<Program> {
  const { settings } = services.store;
  if (record.worktree) checkWorktree(record.worktree.path);
  checkFolder(record.cwd);
  checkExtraArgs([...settings.claudeArgs, ...record.args]);
  checkMode(settings, record.permissionMode, record.bypassConfirmed);
  const configDir = configDirOf(client, record.cwd);
  if (realPath(configDir) !== realPath(record.configDir)) {
    throw new BelayError(
      `This session's conversation is in ${record.configDir}, but claude would use ${configDir} here. ` +
        'Resume it with the CLAUDE_CONFIG_DIR that it was started with.',
    );
  }
  const program = await locateClaude(scrub(client), settings.claudePath, record.claudePath);
  if (isBridge(record.kind)) checkConsent(client, record.cwd);
  return program;
}

export async function prepareLaunch(
  services: Services,
  before: SessionRecord,
  client: Environment,
): Promise<PreparedLaunch> {
  const { home, store, drivers } = services;
  const program = await checkLaunch(services, before, client);
  const run = { id: randomHex(8), kind: before.kind, startedAt: Date.now() };
  const address = addressFor(home, `k${run.id}`);
  const plan = await drivers[run.kind].plan({ home, settings: store.settings, record: before, run, program, address });

  const record = {
    ...before,
    claudePath: program.path,
    account: { ...before.account, hash: accountHash(client, before.account.salt) },
    conversationIds: plan.conversationIds ?? before.conversationIds,
    runs: [...before.runs, run],
    outcome: null,
  };
  const agentLink = program.environment.SSH_AUTH_SOCK && agentLinkOf(home);
  const spec = {
    home: home.root,
    runFolder: home.runFolder(record.id, run.id),
    address,
    command: program.command,
    args: [...program.args, ...plan.args],
    cwd: record.cwd,
    environment: {
      ...program.environment,
      ...(agentLink && { SSH_AUTH_SOCK: agentLink }),
      ...plan.variables,
      PWD: record.cwd,
      BELAY_RUN: run.id,
    },
    io: plan.io,
    journalBytes: plan.journalBytes,
    label: record,
  };
  return { record, run, spec, notice: plan.notice };
}

export function checkFolder(folder: string): void {
  const stats = ifExists(() => statSync(folder));
  if (!stats) throw new BelayError(`The folder ${folder} does not exist. Create it, or choose another.`);
  if (!stats.isDirectory()) throw new BelayError(`${folder} is not a folder. Choose the folder that it is in.`);
}

/** Left to itself, `claude` would carry on in the main checkout. */
export function checkWorktree(path: string): void {
  if (existsSync(path)) return;
  throw new BelayError(
    `The worktree ${path} is gone, and this conversation was working in it. Restore it with "git worktree add", or start a new session.`,
  );
}

export function checkMode(settings: Settings, mode: string | null, confirmed: boolean): void {
  if (mode !== 'bypassPermissions') return;
  if (!settings.allowBypassPermissions) {
    throw new BelayError(
      'Bypassing permissions is turned off on this machine. Turn on the setting belay.allowBypassPermissions, or choose another mode.',
      'bypass-disabled',
    );
  }
  if (!confirmed) {
    throw new BelayError(
      'With bypassPermissions, Claude runs any command and changes any file without asking. Confirm that first (--yes on the command line).',
      'needs-confirmation',
    );
  }
}
