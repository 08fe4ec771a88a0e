import { existsSync } from 'node:fs';
import { BelayError } from '../../../protocol/errors';

/** Left to itself, `claude` would carry on in the main checkout. */
export function checkWorktree({ path, removed }: { path: string; removed?: boolean }): void {
  if (removed) throw new BelayError('Its worktree was removed, as its work is merged. Resume makes a new one.');
  if (existsSync(path)) return;
  throw new BelayError(
    `The worktree ${path} is gone, and this conversation was working in it. Restore it with "git worktree add", ` +
      "or forget this session and resume its conversation from the project's history.",
  );
}
