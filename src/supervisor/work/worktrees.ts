// Git worktrees that Belay makes for sessions, so that two agents do not edit one file.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { BelayError, messageOf } from '../../protocol/errors';
import type { Environment } from '../../protocol/supervisor';
import { scrub } from '../claude/environment';
import type { SessionRecord } from '../store/record';

/** Within a client's deadline for a launch. */
const GIT_MS = 45_000;

/** Checks HEAD out on a new branch, where Claude Code keeps its own worktrees. */
export async function addWorktree(
  { id, folder }: SessionRecord,
  environment: Environment,
): Promise<Pick<SessionRecord, 'cwd' | 'worktree'>> {
  try {
    const root = realpathSync.native(await git(folder, environment, 'rev-parse', '--show-toplevel'));
    const worktree = { path: join(root, '.claude', 'worktrees', `belay-${id}`), branch: `belay/${id}` };
    await git(root, environment, 'worktree', 'add', '--quiet', '-b', worktree.branch, worktree.path, 'HEAD');
    const ignore = join(dirname(worktree.path), '.gitignore');
    if (!existsSync(ignore)) writeFileSync(ignore, '*\n');
    // The folder may be one that git does not track.
    const cwd = join(worktree.path, relative(root, folder));
    mkdirSync(cwd, { recursive: true });
    return { cwd, worktree };
  } catch (error) {
    throw new BelayError(
      `A worktree could not be made for ${folder} (${reasonOf(error)}). It needs git, and a repository with a commit.`,
    );
  }
}

/** Left to itself, `claude` would carry on in the main checkout. */
export function checkWorktree(path: string): void {
  if (existsSync(path)) return;
  throw new BelayError(
    `The worktree ${path} is gone, and this conversation was working in it. Restore it with "git worktree add", or start a new session.`,
  );
}

/** Removes the worktree only if git could make it again. Otherwise says where it is, and why it stays. */
export async function removeWorktree(
  { worktree, folder }: SessionRecord,
  environment: Environment,
): Promise<string | undefined> {
  if (!worktree || !existsSync(worktree.path)) return undefined;
  const { path, branch } = worktree;
  try {
    // Ignored files count: git would delete an .env without a word.
    const changes = await git(
      path,
      environment,
      'status',
      '--porcelain',
      '--ignored',
      '--untracked-files=normal',
      '--ignore-submodules=none',
    );
    if (changes) return `Its worktree ${path} was kept, as it has files that are not committed.`;
    // Commits on no branch would go with it.
    await git(path, environment, 'symbolic-ref', 'HEAD');
    await git(folder, environment, 'worktree', 'remove', path);
  } catch (error) {
    return `Its worktree ${path} was kept (${reasonOf(error)}).`;
  }
  return git(folder, environment, 'branch', '--delete', branch).then(
    () => undefined,
    () => `Its branch ${branch} was kept, as it has commits that are not merged.`,
  );
}

async function git(cwd: string, environment: Environment, ...args: string[]): Promise<string> {
  // Inside a git hook these would point at another repository.
  const env = { ...scrub(environment), GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };
  const options = { env, timeout: GIT_MS, windowsHide: true, maxBuffer: Infinity };
  return (await promisify(execFile)('git', ['-C', cwd, ...args], options)).stdout.replace(/\r?\n$/, '');
}

function reasonOf(error: unknown): string {
  return messageOf(error).trim().split('\n').at(-1) ?? '';
}
