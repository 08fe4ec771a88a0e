import { inject } from 'vitest';
import { test as base } from '../fixtures';
import { Editor } from '../../../dev/editor/editor.mjs';

/** A test with `box` and a real `editor` in it, not yet open. A failure leaves pictures and logs in test-results/. */
export const test = base.extend<{ editor: Editor }>({
  editor: async ({ box, task }, use) => {
    const editor = new Editor(box, inject('editor'), inject('vsix'), inject('template'));
    await use(editor);
    if (task.result?.state === 'fail') {
      const shown = await editor.saveEvidence(`failed/${task.name.replace(/\W+/g, '-')}`);
      // Beside the error, since a run on another machine may leave nothing but the end of its log.
      task.result.errors.push({ name: 'Evidence', message: shown });
    }
    // Whatever will not quit is ended with the sandbox, which a failure here would skip.
    await editor.quit().catch(console.error);
  },
});
