import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { SAVING_WARNING } from '../../../src/protocol/editor';
import { fakeSupervisor } from '../client/fake-supervisor';
import { openWindow } from './fake-window';
import { session } from './sessions';

test('typing in a file whose edit already waits is warned of once, with no panel open', async () => {
  const cwd = resolve('/work');
  const prompts = [
    { id: 'edit', tool: 'Edit', input: { file_path: 'cart.ts' }, askedAt: 0 },
    { id: 'read', tool: 'Read', input: { file_path: 'other.ts' }, askedAt: 0 },
  ];
  fakeSupervisor().publish(session({ name: 'Cart', cwd, prompts }));
  const window = await openWindow();
  for (const name of ['other.ts', 'cart.ts', 'third.ts']) {
    const document = { uri: { scheme: 'file', fsPath: resolve(cwd, name) }, isDirty: true };
    window.documents.push(document);
    await window.fire('onDidChangeTextDocument', { document, contentChanges: [] });
  }
  expect(window.notifications.filter((text) => text.includes('unsaved'))).toEqual([
    `cart.ts has unsaved changes, and Claude in “Cart” asks to edit it. ${SAVING_WARNING}`,
  ]);
});
