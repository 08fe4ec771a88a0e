// What the panel's tests do over and over.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import axe from 'axe-core';
import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { blocksOf, tool } from '../../dev/scripted-model.mjs';

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const log = (editor) => editor.panel().getByRole('log');
export const card = (editor, name) => editor.panel().getByRole('group', { name });
export const hasFocus = (locator) => locator.evaluate((element) => element.ownerDocument.activeElement === element);

export function put(box, name, text) {
  const path = join(box.project, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export const read = (path) => readFileSync(path, 'utf8');

/** Sends a message, and waits for the turn that shows `last` to end. */
export async function turn(editor, text, last = `You said: ${text}`) {
  await editor.send(text);
  await finished(editor, last);
}

export async function finished(editor, last) {
  await log(editor).getByText(last).last().waitFor();
  await editor.panel().getByText('Claude: Idle').waitFor();
}

export const lastBlocks = (box, type) =>
  box.model.requests
    .at(-1)
    .messages.flatMap(blocksOf)
    .filter((block) => block.type === type);

/** What the model was told of its latest tool call. */
export const lastResult = (box) => JSON.stringify(lastBlocks(box, 'tool_result').at(-1).content);

/** In plan mode, `claude` tells the model where to write its plan. */
export const writePlan =
  (content) =>
  ({ body }) => {
    const texts = body.messages.flatMap(blocksOf).map(({ text }) => text);
    return tool('Write', { file_path: /\S+[\\/]plans[\\/][\w-]+\.md/.exec(texts.join('\n'))[0], content });
  };

export function picture() {
  const png = new PNG({ width: 96, height: 64 });
  png.data.forEach((_, i) => (png.data[i] = [(i / 4) % 96, 120, 60 + i / 160, 255][i % 4]));
  return PNG.sync.write(png);
}

/** Presses Shift+Tab until the control has the keyboard. */
export async function tabBackTo(editor, control) {
  await control.waitFor();
  for (let presses = 0; !(await hasFocus(control)); presses++) {
    expect(presses, 'the control is out of reach of the keyboard').toBeLessThan(40);
    await editor.page.keyboard.press('Shift+Tab');
  }
}

/** What axe-core rates serious or worse in the panel as it is now. */
export async function seriousViolations(editor) {
  const frame = await (await editor.panel().locator('body').elementHandle()).ownerFrame();
  await frame.evaluate(`${axe.source}; undefined`);
  const { violations, passes } = await frame.evaluate(() => window.axe.run(document, { preload: false }));
  expect(passes.map(({ id }) => id)).toContain('color-contrast');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}
