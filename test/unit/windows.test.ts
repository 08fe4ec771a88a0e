import { expect, test } from 'vitest';
import { join, resolve } from 'node:path';
import { windowsFor } from '../../src/client/windows';

const project = resolve('/work/shop');
const worktree = join(project, '.claude/worktrees/cart');
const windows = [
  { address: 'parent', folders: [resolve('/work')], focusedAt: 9 },
  { address: 'project', folders: [project], focusedAt: 1 },
  { address: 'project, used last', folders: [resolve('/else'), project], focusedAt: 2 },
  { address: 'worktree', folders: [worktree], focusedAt: 0 },
  { address: 'neighbour', folders: [`${project}2`], focusedAt: 9 },
];
const ranked = (cwd) => windowsFor({ cwd, folder: project }, windows).map(({ address }) => address);

test('the window nearest to where a session runs answers for it, and of equals the one used last', () => {
  expect(ranked(project)).toEqual(['project, used last', 'project', 'parent']);
  expect(ranked(worktree)).toEqual(['worktree', 'project, used last', 'project', 'parent']);
  expect(ranked(resolve('/elsewhere/cart'))).toEqual(['project, used last', 'project', 'parent']);
});
