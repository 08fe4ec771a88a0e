// With the whole tree redrawn at each change, Stop on a busy session's row asked "Which session?".
import { expect, test } from 'vitest';
import { RowProvider } from '../../../src/extension/workbench/row-provider';

test('only what changed is redrawn, and a row that stays keeps its node', () => {
  const provider = new RowProvider(
    ({ id, label }) => ({ id, label }),
    ({ children = [] }) => children,
  );
  const redrawn = [];
  provider.onDidChangeTreeData((node) => redrawn.push(node?.id ?? 'all'));
  const show = (...children) => {
    provider.show([{ id: 'project', children }]);
    return redrawn.splice(0);
  };
  const rows = () => provider.getChildren(provider.getChildren()[0]);

  expect(show({ id: 'a' }, { id: 'b' })).toEqual(['all']);
  const [a] = rows();
  expect(show({ id: 'a', unseen: 1 }, { id: 'b' })).toEqual([]);
  expect(a.unseen).toBe(1);
  expect(show({ id: 'a' }, { id: 'b', label: 'New' })).toEqual(['b']);
  expect(show({ id: 'c' }, { id: 'a' })).toEqual(['project']);
  expect(rows()).toHaveLength(2);
  expect(rows()[1]).toBe(a);
});
