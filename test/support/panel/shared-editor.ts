import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, inject } from 'vitest';
import { ForgetSession, StopSession } from '../../../src/protocol/sessions';
import { Editor } from '../../../dev/editor/editor.mjs';
import { Box } from '../box';

const SETTINGS = {
  'files.autoSave': 'off',
  // These only keep the browser busy.
  'breadcrumbs.enabled': false,
  'editor.minimap.enabled': false,
  'editor.quickSuggestions': { other: 'off' },
};

export async function closeAllEditors(editor) {
  await editor.runCommand('View: Close All Editors');
  await editor.page.locator('iframe.webview').waitFor({ state: 'detached' });
}

/** A file's tests share one `box` and one open `editor`. Each starts with no tab, session or past conversation. */
export const test = base.extend<{ shared: { box: Box; editor: Editor }; box: Box; editor: Editor }>({
  shared: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads the pattern to find a fixture's dependencies.
    async ({}, use) => {
      const box = await Box.create(inject('dist'));
      const editor = new Editor(box, inject('editor'), inject('vsix'), inject('template'));
      await use({ box, editor });
      await editor.quit().catch(console.error);
      await box.dispose();
    },
    { scope: 'file' },
  ],
  box: ({ shared }, use) => use(shared.box),
  editor: async ({ shared: { box, editor }, task }, use) => {
    if (editor.page) await reset(box, editor);
    else
      await editor.open(box.project, {
        settings: SETTINGS,
        checkJson: true,
        env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' },
      });
    await use(editor);
    if (task.result?.state === 'fail') await editor.saveEvidence(`failed/${task.name.replace(/\W+/g, '-')}`);
  },
});

async function reset(box, editor) {
  for (const { id } of await box.json('ls')) {
    await box.call(StopSession, { id });
    await box.call(ForgetSession, { id });
  }
  // A forgotten session's tab closes by itself.
  await editor.page.locator('iframe.webview').first().waitFor({ state: 'detached' });
  if (await editor.tab(/./).count()) await closeAllEditors(editor);
  rmSync(join(box.home, '.claude/projects'), { recursive: true, force: true });
}
