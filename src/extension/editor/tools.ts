// The read-only tools that Claude has of this window.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { oneLine, plural } from '../../common/text';
import type { Asker } from '../../protocol/editor';
import type { Place, ToolCall } from '../../protocol/editor-tools';
import { BelayError } from '../../protocol/errors';
import { isWithin, realPath } from '../../system/paths';
import { fileOf, filesInTabs, loadDocument, unsavedFiles } from './documents';
import { publishedOn, type LanguageServers } from './language-servers';
import { describeProblem, listed, MAX_LISTED, type Problem } from './problems';
import { isInProject, pathFor, readableOf, shareCheckout } from './scope';
import { askTypeScript, isCheckedByTypeScript } from './typescript';

const MAX_FILES = 50;
const MAX_SELECTION_LENGTH = 20_000;
const MAX_LINE_LENGTH = 200;

export class Tools {
  /** While the user is in a session's panel or terminal, no text editor is active. */
  private lastEditor = vscode.window.activeTextEditor;
  readonly subscription = vscode.window.onDidChangeActiveTextEditor((editor) => {
    if (editor?.document.uri.scheme === 'file') this.lastEditor = editor;
  });

  constructor(private readonly servers: LanguageServers) {}

  use(asker: Asker, call: ToolCall): Promise<string> {
    if (call.name === 'open_files') return this.openFiles(asker);
    if (call.name !== 'diagnostics') return locate(asker, call.name, call.arguments);
    const { file } = call.arguments;
    return file ? this.problemsIn(asker, file) : this.allProblems(asker);
  }

  private async problemsIn(asker: Asker, path: string): Promise<string> {
    const { file, document } = await load(asker, path);
    const readings = await this.servers.read([file], [file]);
    const problems = readings.flatMap((reading) => reading.problems ?? []);
    const note = document.isDirty ? '\nThis is of the unsaved text in the editor, not of the file on disk.' : '';
    if (problems.length > 0) return describeAll(asker, [[file, problems]]) + note;
    return readings.some((reading) => reading.problems)
      ? `The editor reports no errors or warnings in ${path}.${note}`
      : `No language server has reported on ${path}. There may be none for it, or it may still be working.`;
  }

  private async allProblems(asker: Asker): Promise<string> {
    const isOwn = (file: string): boolean => isWithin(asker.cwd, file) && shareCheckout(asker.cwd, file);
    const open = filesInTabs().filter(isOwn).slice(0, MAX_FILES);
    // Also those of tabs that have not been shown since a reload, which no server has seen yet.
    const asked = (await this.servers.read(open, [])).filter(({ how, problems }) => how === 'asked' && problems);
    const found = new Map(asked.map(({ file, problems = [] }) => [file, problems]));
    for (const [uri] of vscode.languages.getDiagnostics()) {
      const file = fileOf(uri);
      if (file && isOwn(file))
        found.set(file, [
          ...(found.get(file) ?? []),
          ...publishedOn(
            uri,
            asked.some((one) => one.file === file),
          ),
        ]);
    }
    const faulty = [...found]
      .filter(([, problems]) => problems.length > 0)
      .sort(([, a], [, b]) => Number(b.some(isError)) - Number(a.some(isError)));
    const readable = await readableOf(
      asker,
      faulty.slice(0, MAX_FILES).map(([file]) => file),
    );
    const shown = faulty.filter(([file]) => readable.has(file));
    const left = faulty.length - shown.length;
    if (faulty.length === 0)
      return `The editor reports no errors or warnings in ${asker.cwd}. Most servers check only open files: name a file to have it checked.`;
    return [describeAll(asker, shown), left > 0 && `Not shown: the problems of ${plural(left, 'more file')}.`]
      .filter(Boolean)
      .join('\n');
  }

  private async openFiles(asker: Asker): Promise<string> {
    const open = filesInTabs();
    if (open.length === 0) return 'No file is open in the editor.';
    const hasTab = (editor?: vscode.TextEditor): boolean =>
      !!editor && open.includes(fileOf(editor.document.uri) ?? '');
    const editor = [this.lastEditor, ...vscode.window.visibleTextEditors].find(hasTab);
    const active = editor && fileOf(editor.document.uri);
    const readable = await readableOf(asker, [active ?? [], open.slice(0, MAX_FILES)].flat());
    const unsaved = unsavedFiles();
    const lines = [...readable].map((file) => {
      const marks = [file === active && 'active', unsaved.includes(file) && 'unsaved changes'].filter(Boolean);
      return pathFor(asker, file) + (marks.length > 0 ? ` (${marks.join(', ')})` : '');
    });
    const left = open.length - readable.size;
    if (left > 0)
      lines.push(
        `Not shown: ${plural(left, 'file')} that ${left === 1 ? 'is' : 'are'} private or outside the project.`,
      );
    if (editor && active && readable.has(active)) lines.push('', describeSelection(pathFor(asker, active), editor));
    return lines.join('\n');
  }
}

function isError({ severity }: Problem): boolean {
  return severity === 'error';
}

/** Errors come first, since a long list is cut. */
function describeAll(asker: Asker, files: [string, Problem[]][]): string {
  const all = files.flatMap(([file, problems]) => problems.map((problem) => ({ file, problem })));
  all.sort((a, b) => Number(isError(b.problem)) - Number(isError(a.problem)));
  return listed(
    all.map(({ file, problem }) => describeProblem(pathFor(asker, file), problem)),
    'problem',
  );
}

function describeSelection(path: string, { document, selection }: vscode.TextEditor): string {
  const { start, end } = selection;
  if (selection.isEmpty)
    return `Nothing is selected. The cursor is at ${path}:${start.line + 1}:${start.character + 1}.`;
  const text = document.getText(selection);
  const cut = text.length > MAX_SELECTION_LENGTH ? '\n… (cut short)' : '';
  const last = end.character === 0 ? end.line : end.line + 1;
  return `Selected in ${path}, lines ${start.line + 1} to ${last}:\n${text.slice(0, MAX_SELECTION_LENGTH)}${cut}`;
}

async function load(asker: Asker, path: string): Promise<{ file: string; document: vscode.TextDocument }> {
  const file = realPath(resolve(asker.cwd, path));
  if (!isInProject(asker, file)) throw new BelayError(`${path} is outside this session's project, ${asker.folder}.`);
  if (!(await readableOf(asker, [file])).has(file))
    throw new BelayError(`${path} is excluded, ignored by git or denied to Claude, so the editor says nothing of it.`);
  const document = await loadDocument(file);
  if (!document) throw new BelayError(`${path} does not exist, is not text, or is too large for the editor's tools.`);
  return { file, document };
}

async function locate(asker: Asker, what: 'definition' | 'references', place: Place): Promise<string> {
  const { document } = await load(asker, place.file);
  const position = positionOf(document, place);
  // Until it has loaded the project, TypeScript answers from the one file alone. This request waits for that.
  if (await isCheckedByTypeScript(document)) await askTypeScript(document);
  const found = await vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[] | undefined>(
    what === 'definition' ? 'vscode.executeDefinitionProvider' : 'vscode.executeReferenceProvider',
    document.uri,
    position,
  );
  if (!found?.length)
    return `The editor found no ${what} of ${place.symbol}. Its language server may be missing, or still starting.`;
  const places = found.map((one) => {
    const [uri, { start }] =
      'uri' in one ? [one.uri, one.range] : [one.targetUri, one.targetSelectionRange ?? one.targetRange];
    return { uri, start, file: fileOf(uri) };
  });
  const readable = await readableOf(
    asker,
    places.slice(0, MAX_LISTED).flatMap(({ file }) => file ?? []),
  );
  const texts = new Map(await Promise.all([...readable].map(async (file) => [file, await linesOf(file)] as const)));
  const lines = places.map(({ uri, start, file }) => {
    const text = oneLine(texts.get(file ?? '')?.[start.line] ?? '', MAX_LINE_LENGTH);
    return `${file ? pathFor(asker, file) : uri.toString(true)}:${start.line + 1}:${start.character + 1} ${text}`.trimEnd();
  });
  return listed(lines, 'place');
}

function positionOf(document: vscode.TextDocument, { file, line, symbol }: Place): vscode.Position {
  const text = line <= document.lineCount ? document.lineAt(line - 1).text : '';
  const literal = symbol.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const at = text.search(new RegExp(`(?<![\\p{L}\\p{N}_$])${literal}(?![\\p{L}\\p{N}_$])`, 'u'));
  if (at === -1) {
    const why = document.isDirty ? 'The editor has unsaved changes to that file.' : 'Check the line and the name.';
    throw new BelayError(`Line ${line} of ${file} has no ${symbol}. ${why}`);
  }
  // Its last character, so that `cart.total` means `total`.
  return new vscode.Position(line - 1, at + symbol.length - 1);
}

/** As the language server has them. */
async function linesOf(file: string): Promise<string[]> {
  const open = vscode.workspace.textDocuments.find(({ uri }) => fileOf(uri) === file);
  return (open?.getText() ?? (await readFile(file, 'utf8').catch(() => ''))).split(/\r\n?|\n/);
}
