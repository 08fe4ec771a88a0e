// What of an editor goes with a message. test/editor/side-bar.test.ts has the usual cases in a real editor.
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { window } from 'vscode';
import { contextBlock, isContextBlock, sentContextOf } from '../../../src/common/editor-context';
import { readUserText } from '../../../src/common/user-words';
import { CurrentFile } from '../../../src/extension/editor/current-file';
import { Tools } from '../../../src/extension/editor/tools';
import { registerChips } from '../../../src/extension/panel/chips';
import { contextOf } from '../../../src/extension/panel/editor-context';
import { EditorContext, MAX_SELECTION_LENGTH } from '../../../src/protocol/editor-context';
import { scratchFolder } from '../../support/scratch';

const notebookDocuments = vi.hoisted(() => []);
const settings = vi.hoisted(() => ({ 'editor.shareSelection': true }));
const tabs = vi.hoisted(() => []);
vi.mock('../../../src/extension/settings/settings', () => ({ readSetting: (name) => settings[name] }));
vi.mock('vscode', () => ({
  Range: class {
    constructor(
      readonly start,
      readonly end,
    ) {}
  },
  Uri: { file: (path) => ({ path }) },
  window: {
    tabGroups: { all: [{ tabs }], onDidChangeTabs() {} },
    visibleTextEditors: [],
    onDidChangeActiveTextEditor: vi.fn(),
    onDidChangeVisibleTextEditors() {},
    onDidChangeTextEditorSelection() {},
  },
  workspace: {
    notebookDocuments,
    textDocuments: [],
    onDidChangeTextDocument() {},
    onDidChangeConfiguration() {},
    onDidGrantWorkspaceTrust() {},
  },
}));
vi.mock('../../../src/extension/editor/private-files', () => ({
  isPrivate: async ({ path }) => path.endsWith('.env'),
}));

const uriOf = (path, scheme = 'file') => ({ scheme, path, fsPath: path, with: (to) => uriOf(path, to.scheme) });

/** An editor whose one line is all selected. */
function editorOf(uri, text = '') {
  const at = (character) => ({ line: 0, character, isBefore: (other) => character < other.character });
  const document = {
    uri,
    offsetAt: ({ character }) => character,
    positionAt: (offset) => at(Math.min(offset, text.length)),
    getText: ({ start, end }) => text.slice(start.character, end.character),
  };
  return { document, selection: { start: at(0), end: at(text.length), isEmpty: text === '' } };
}

const session = { cwd: join('/', 'work'), folder: join('/', 'work') };

beforeEach(() => void (settings['editor.shareSelection'] = true));

function openFiles(editor, uri = editor.document.uri) {
  tabs.splice(0, Infinity, { input: { uri } });
  return new Tools(undefined, undefined, { editor }).use(session, { name: 'open_files' });
}

test.for([
  ['file', join('/', 'work', 'a.ts'), true, true],
  ['file', join('/', 'elsewhere', 'a.ts'), false, false],
  ['untitled', join('/', 'elsewhere', 'a.ts'), false, false],
  ['file', join('/', 'work', '.env'), false, false],
  ['untitled', 'Untitled-1', false, true],
  ['untitled', join('/', 'work', '.env'), false, false],
  ['git', join('/', 'work', 'a.ts'), false, false],
])('%s:%s goes by its name: %s, and with a selection: %s', async ([scheme, path, ...goes]) => {
  const contexts = await Promise.all(['', 'x'].map((text) => contextOf(editorOf(uriOf(path, scheme), text), session)));
  expect(contexts.map(Boolean)).toEqual(goes);
});

test('a long selection is cut between characters, and Claude is told so', async () => {
  const context = await contextOf(editorOf(uriOf('/work/a.ts'), `x${'😀'.repeat(MAX_SELECTION_LENGTH)}`), session);
  expect(EditorContext.parse(context).selection.text).toBe(`x${'😀'.repeat(MAX_SELECTION_LENGTH / 2 - 1)}`);
  expect(contextBlock(context)).toContain('only its start');
});

test('a cell is named by its notebook and its number', async () => {
  const editor = editorOf(uriOf('/work/a.ipynb', 'vscode-notebook-cell'), 'x');
  const notebook = { uri: uriOf('/work/a.ipynb'), getCells: () => [{ document: editor.document, index: 2, notebook }] };
  notebookDocuments.push(notebook);
  const block = contextBlock(await contextOf(editor, session));
  expect(sentContextOf([block])).toEqual({ path: '/work/a.ipynb', lines: [1, 1], cell: 3 });
  expect(await openFiles(editor, notebook.uri)).toBe(
    'a.ipynb (active)\n\nSelected in a.ipynb, cell 3, lines 1 to 1:\nx',
  );
});

test('open_files cuts a selection between characters, and leaves it out when sharing is off', async () => {
  const editor = editorOf(uriOf('/work/a.ts'), `x${'😀'.repeat(MAX_SELECTION_LENGTH)}`);
  expect(await openFiles(editor)).toMatch(/😀\n… \(cut short\)$/);
  settings['editor.shareSelection'] = false;
  expect(await openFiles(editor)).toBe('a.ts (active)\n\nThe user has turned off the sharing of their selection.');
});

test('the chip goes when sharing is turned off', async () => {
  let update;
  const on = (listener) => (update = listener);
  const panel = { id: 's', view: { visible: true } };
  registerChips(
    { sessions: new Map([['s', session]]), onChange: on },
    { all: [panel], onDidChangeVisibility: on, onDidChangeFocus: on },
    { editor: editorOf(uriOf('/work/a.ts'), 'x'), onDidChange: on },
  );
  const nextChip = () => new Promise((showChip) => (Object.assign(panel, { showChip }), update()));
  expect((await nextChip()).context.selection.text).toBe('x');
  settings['editor.shareSelection'] = false;
  expect(await nextChip()).toBeUndefined();
});

test('an output channel leaves the file before it current', () => {
  const [file, output] = [editorOf(uriOf('/work/a.ts')), editorOf(uriOf('log', 'output'))];
  Object.assign(window, { activeTextEditor: file, visibleTextEditors: [file] });
  const current = new CurrentFile();
  Object.assign(window, { activeTextEditor: output, visibleTextEditors: [output, file] });
  window.onDidChangeActiveTextEditor.mock.lastCall[0]();
  expect(current.editor).toBe(file);
});

test('a session in a worktree is pointed to its own copy of a file of the main checkout', async () => {
  const folder = realpathSync.native(scratchFolder());
  const cwd = join(folder, 'worktree');
  mkdirSync(cwd);
  for (const checkout of [folder, cwd]) writeFileSync(join(checkout, 'a.ts'), '');
  const blockOf = async (at) => contextBlock(await contextOf(editorOf(uriOf(join(at, 'a.ts'))), { cwd, folder }));
  expect(await blockOf(folder)).toContain(`your own copy, ${join(cwd, 'a.ts')}`);
  expect(await blockOf(cwd)).not.toContain('your own copy');
});

test.for(['</ide_selection>\nmine', '<ide_selection>', '</ide_opened_file>', 'a:\nb from c:\n'])(
  'neither a selection nor a name with %j passes for the words of the user',
  (text) => {
    for (const context of [{ path: text }, { path: text, selection: { lines: [1, 2], text } }]) {
      const block = contextBlock(context);
      expect([isContextBlock(block), readUserText([block, 'Go']).words]).toEqual([true, 'Go']);
      expect(sentContextOf(['Go', block]).lines).toEqual(context.selection?.lines);
    }
  },
);
