// Which files a session may be told about.
import { dirname } from 'node:path';
import { withoutFolder } from '../../common/text';
import type { Asker } from '../../protocol/editor';
import { findCheckout } from '../../system/git/git';
import { isWithin } from '../../system/paths';
import { uriOf } from './documents';
import { isPrivate } from './private-files';

export function isInProject({ cwd, folder }: Pick<Asker, 'cwd' | 'folder'>, file: string): boolean {
  return isWithin(cwd, file) || isWithin(folder, file);
}

/** A worktree often lies inside its project's folder, and their files have nothing to do with each other. */
export function shareCheckout(folder: string, file: string): boolean {
  return findCheckout(folder) === findCheckout(dirname(file));
}

/** The files whose text may reach Claude. `claude` itself would ask the user before it read one outside the project. */
export async function readableOf(asker: Asker, files: string[]): Promise<Set<string>> {
  const readable = new Set<string>();
  // One at a time, since each may start git.
  for (const file of new Set(files))
    if (isInProject(asker, file) && !(await isPrivate(uriOf(file), asker))) readable.add(file);
  return readable;
}

/** Relative only in the session's own checkout, so that the project's file is not taken for the worktree's. */
export function pathFor({ cwd }: Asker, file: string): string {
  return withoutFolder(file, cwd);
}
