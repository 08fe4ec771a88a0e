import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject } from 'vitest';
import { BUILT_IN } from '../../dev/editor/profile.mjs';
import { tool } from '../../dev/scripted-model.mjs';
import { until } from '../../dev/until.mjs';
import { listWindows } from '../../src/client/windows';
import { Home } from '../../src/system/state/home';
import { editorTool, toldSince } from '../support/editor-link';
import { test } from '../support/editor/fixtures';
import { makeRepository } from '../support/repository';

const FILES = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true, "lib": ["es5"], "types": [] } }\n',
  'price.ts':
    "export const old: number = 'wrong before';\r\nexport function price(count: number) {\r\n  return count * 2;\r\n}\r\n",
  'cart.ts': "import { price } from './price';\nexport const total = price(3);\n",
  'denied.ts': "import { price } from './price';\nexport const hunter2 = price(4);\n",
};

const PRICE = { file: 'cart.ts', line: 2, symbol: 'price' };

/** The profile of the other tests leaves TypeScript out, since its server is slow to start. */
function addTypeScript(box) {
  const { kind, cli } = inject('editor');
  if (kind !== 'code-server') return;
  const folder = box.makeFolder(join('editor', BUILT_IN));
  for (const name of ['typescript-basics', 'typescript-language-features', 'node_modules'])
    symlinkSync(join(cli.at(-1), '../../../lib/vscode/extensions', name), join(folder, name));
}

test("Claude hears of new errors, uses the editor's tools, and never overwrites typing", async ({ box, editor }) => {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(box.project, name), text);
  const git = makeRepository(box);
  const worktree = join(box.project, '.claude/worktrees/side');
  git('worktree', 'add', '--quiet', worktree);
  mkdirSync(join(box.home, '.claude'));
  writeFileSync(join(box.home, '.claude/settings.json'), '{ "permissions": { "deny": ["Read(denied.ts)"] } }');
  // The window knows the project by another path than the session does.
  symlinkSync(box.project, join(box.root, 'link'));
  addTypeScript(box);
  const settings = {
    'workbench.editor.enablePreview': false,
    'files.autoSave': 'off',
    'typescript.disableAutomaticTypeAcquisition': true,
  };
  await editor.open(join(box.root, 'link'), { settings });
  const id = await box.create({ name: 'Cart', permissionMode: 'acceptEdits' });
  await until(() => listWindows(new Home(box.belayHome)).length === 1);

  const show = async (name) => {
    await editor.openView('Explorer');
    await editor.sidebar().getByRole('treeitem', { name, exact: true }).dblclick();
    await editor.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  };
  const edit = (name, old_string, new_string, folder = box.project) => [
    tool('Read', { file_path: join(folder, name) }),
    tool('Edit', { file_path: join(folder, name), old_string, new_string }),
  ];
  const turn = async (text, replies, session = id) => {
    box.model.script(text, ...replies);
    await box.turn(session, text);
    return toldSince(box, text);
  };
  const errorsIn = (told) => told.match(/(?<=errors that are )new since.*(\n\S+ error: .*)*/g) ?? [];
  // A tool waits for a server that is starting, so the errors are told by the end of this, however slow the machine.
  const errorsAfter = async (text, replies, session = id) =>
    errorsIn(await turn(text, [...replies, editorTool('definition', PRICE), editorTool('open_files')], session));

  // The file has no tab, and TypeScript is still starting. The old error moves down a line.
  await show('denied.ts');
  expect(await errorsAfter('cold', edit('price.ts', 'export const old', 'missing();\nexport const old'))).toEqual([
    "new since the edit of price.ts:\nprice.ts:1:1 error: Cannot find name 'missing'. (ts 2304)",
  ]);
  expect(await editor.page.locator('.tabs-container .tab').allInnerTexts()).toEqual(['denied.ts']);

  await editor.page.keyboard.press('Control+A');
  const hidden = await turn('private', [[editorTool('open_files'), editorTool('diagnostics', { file: 'denied.ts' })]]);
  expect(hidden).toMatch(/Not shown: 1 file that is private[^]*denied.ts is excluded, ignored by git or denied/);

  // It breaks two other open files, of which one is denied to Claude. The server is warm, so no step follows the edit.
  await show('cart.ts');
  expect(errorsIn(await turn('break', edit('price.ts', 'count: number', 'count: number, tax: number')))).toEqual([
    'new since the edit of price.ts:\ncart.ts:2:22 error: Expected 2 arguments, but got 1. (ts 2554)',
  ]);

  await editor.page.keyboard.press('Shift+End');
  const tools = ['open_files', 'diagnostics', 'definition', 'references'].map((name) =>
    editorTool(name, name.match(/^(def|ref)/) ? PRICE : {}),
  );
  const answers = await turn('tools', [[...tools, editorTool('definition', { ...PRICE, line: 0 })]]);
  expect(answers).toContain("Selected in cart.ts, lines 1 to 1:\nimport { price } from './price';");
  expect(answers).toContain('cart.ts:2:22 error: Expected 2 arguments');
  expect(answers).toContain("price.ts:1:1 error: Cannot find name 'missing'");
  expect(answers).toContain('price.ts:3:17 export function price(count: number, tax: number) {');
  expect(answers).toContain('cart.ts:2:22 export const total = price(3);');
  expect(answers).toMatch(/^denied\.ts:2:24$/m);
  expect(answers).toContain('call.arguments.line');
  expect(JSON.stringify(box.model.requests)).not.toContain('hunter2');

  // The project's window answers for a worktree, about the worktree's own files.
  const side = await box.create({ folder: worktree, permissionMode: 'acceptEdits' });
  expect(await errorsAfter('side', edit('cart.ts', 'price(3)', "price('3')", worktree), side)).toEqual([
    expect.stringMatching(/^new since the edit of cart.ts:\ncart.ts:2:28 error: Argument of type 'string'.*2345\)$/),
  ]);

  await editor.page.keyboard.press('Control+End');
  await editor.page.keyboard.type('// mine');
  await editor.page.locator('.tab.dirty').waitFor();
  box.model.script('dirty', ...edit('cart.ts', 'price(3)', 'price(3, 0.2)'));
  await box.send(id, 'dirty');
  await editor.notification(/cart.ts has unsaved changes, and Claude in “Cart” asks to edit it/).waitFor();
  await editor.clearNotifications();
  await editor.openView();
  await editor.treeRow('Cart').click();
  await editor.prompt('had unsaved changes in an editor').waitFor();
  await editor.screenshot('link/unsaved');
  await editor.answerPrompt('cart.ts', 'Allow');
  await box.waitFor(id, 'idle');
  await editor.tab('cart.ts').click();
  await editor.page.locator('.view-line', { hasText: /\/\/\smine/ }).click();
  await editor.page.keyboard.press('Control+S');
  await editor.notification(/The content of the file is newer/).waitFor();
  expect(box.read('cart.ts')).toContain('price(3, 0.2)');
});
