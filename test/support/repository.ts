import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Makes the project a git repository with one commit, and gives a function that runs git in it. */
export function makeRepository(box) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: box.project,
      env: box.env,
      encoding: 'utf8',
    });
  writeFileSync(join(box.project, '.gitignore'), '.env\n');
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '-m', 'Start');
  return git;
}
