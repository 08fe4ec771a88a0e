// Which files never reach Claude by themselves, through the selection chip or the editor's tools.
import { minimatch } from 'minimatch';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import * as vscode from 'vscode';
import { isReadLimited, type RuleScope } from '../../client/read-rules';
import { worktreeAround } from '../../common/worktrees';
import type { Environment } from '../../protocol/supervisor';
import { findCheckout, Git } from '../../system/git/git';
import { realPath } from '../../system/paths';

/** These hold credentials also where no `.gitignore` says so. */
const SECRETS = ['**/.env', '**/.env.!(example|sample|template)', '**/*.{pem,key,p12}', '**/.ssh/**'];
const GIT_MS = 5_000;

/** True for a file that is excluded in the editor, denied to Claude, or ignored by git, and whenever that is unsure. */
export async function isPrivate(uri: vscode.Uri, session: RuleScope): Promise<boolean> {
  // An untitled document with a path is a file that has not been saved yet.
  if (uri.scheme === 'untitled' && !isAbsolute(uri.fsPath)) return false;
  // Git runs programs that a repository's own configuration names.
  if (!vscode.workspace.isTrusted) return true;
  try {
    // A link hides neither its own name nor its target's.
    const paths = [...new Set([join(realPath(dirname(uri.fsPath)), basename(uri.fsPath)), realPath(uri.fsPath)])];
    if ([uri, ...paths.map((path) => vscode.Uri.file(path))].some(isExcluded)) return true;
    if ([uri.fsPath, ...paths].some((path) => isReadLimited(path, session) || matchesAny(path, SECRETS))) return true;
    return (await Promise.all(paths.map(isIgnored))).includes(true);
  } catch {
    return true;
  }
}

function isExcluded(uri: vscode.Uri): boolean {
  const globs = ['files', 'search'].flatMap((section) =>
    Object.entries(vscode.workspace.getConfiguration(section, uri).get<object>('exclude', {})).flatMap(
      // A condition hides a file only beside its source, so it is about clutter and not privacy.
      ([glob, value]) => (value === true ? glob.replace(/^\.?\/|\/$/g, '') : []),
    ),
  );
  // A user who keeps worktrees out of their searches does not mean to hide each from its own session.
  const folder = worktreeAround(uri.fsPath)?.path ?? vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath;
  const withContents = globs.flatMap((glob) => [glob, `${glob}/**`]);
  return matchesAny(folder ? relative(folder, uri.fsPath) : uri.fsPath, withContents);
}

function matchesAny(path: string, globs: string[]): boolean {
  return globs.some((glob) => minimatch(path, glob, { dot: true, nocase: true, nonegate: true, nocomment: true }));
}

async function isIgnored(path: string): Promise<boolean> {
  const checkout = findCheckout(dirname(path));
  if (!checkout) return false;
  const { code } = await new Git(checkout, process.env as Environment).run(['check-ignore', '--stdin', '-z'], {
    // The dot keeps a name that starts with a colon from being read as magic.
    input: `./${relative(checkout, path)}\0`,
    variables: { GIT_LITERAL_PATHSPECS: '0' },
    answers: [1],
    timeoutMs: GIT_MS,
  });
  return code === 0;
}
