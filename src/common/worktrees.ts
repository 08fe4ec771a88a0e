import type { Removal } from '../protocol/sessions';

const SLUG_WORDS = 6;
const SLUG_LENGTH = 40;

/** A branch's name from the first words of a task, in any script. Undefined when it has none. */
export function branchNameFor(task: string): string | undefined {
  const words =
    task
      .slice(0, SLUG_LENGTH * 10)
      .toLowerCase()
      .replace(/['’]/g, '')
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu)
      ?.slice(0, SLUG_WORDS) ?? [];
  while (words.length > 1 && words.join('-').length > SLUG_LENGTH) words.pop();
  return words.length > 0 ? `belay/${Array.from(words.join('-')).slice(0, SLUG_LENGTH).join('')}` : undefined;
}

/** Such as "its worktree and the branch fix". Undefined when nothing goes. */
export function describeRemoved({ worktree, branches = [] }: Partial<Removal>): string | undefined {
  const parts = [...(worktree ? ['its worktree'] : []), ...branches.map((name) => `the merged branch ${name}`)];
  return parts.join(' and ') || undefined;
}

/** The worktree that a folder is in, and the checkout which that was made from. It goes by the path alone. */
export function worktreeAround(folder: string | undefined): { path: string; root: string; inner: string } | undefined {
  const [, path, root, inner = ''] = /^((.*)[\\/]\.claude[\\/]worktrees[\\/][^\\/]+)(.*)$/s.exec(folder ?? '') ?? [];
  return path && root ? { path, root, inner } : undefined;
}
