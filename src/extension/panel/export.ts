import * as vscode from 'vscode';
import { applyChange, itemsOf } from '../../common/items';
import { maskSecrets } from '../../common/redact';
import { ReadOlder, WatchConversation, type Item } from '../../protocol/conversation';
import type { SessionView } from '../../protocol/session';
import { columnBeside } from './editors';
import { conversationAsMarkdown } from './markdown';
import { masksSecrets, type Services } from './services';

/** Opens the whole conversation as an untitled document, to read over before it is saved or shared. */
export async function exportSession(services: Services, { id, name }: SessionView): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Exporting the conversation' };
  const items = await vscode.window.withProgress(progress, () => readAll(services, id));
  const content = conversationAsMarkdown(name, items, masksSecrets() ? maskSecrets : (text) => text);
  // One that is created with its text is unsaved from the start, and VS Code may then open it in a second place.
  const document = await vscode.workspace.openTextDocument({ language: 'markdown' });
  const editor = await vscode.window.showTextDocument(document, columnBeside(services.panels.get(id)));
  const start = new vscode.Position(0, 0);
  await editor.edit((edit) => edit.insert(start, content));
  editor.selection = new vscode.Selection(start, start);
}

async function readAll({ client }: Services, id: string): Promise<Item[]> {
  const { snapshot, changes } = await client.deliver(WatchConversation, { id });
  const pages = [];
  for (let page = snapshot; page;) {
    pages.unshift(page.items);
    page = page.older === null ? undefined : await client.deliver(ReadOlder, { id, older: page.older });
  }
  const items = itemsOf(pages.flat());
  for (const change of changes) applyChange(items, change);
  return [...items.values()];
}
