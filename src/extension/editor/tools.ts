// The read-only tools that Claude has of this window.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { oneLine, plural } from '../../common/text';
import type { Asker } from '../../protocol/editor';
import type { Place, ToolCall } from '../../protocol/editor-tools';
import { BelayError } from '../../protocol/errors';
import { isWithin, realPath } from '../../system/paths';
import { readSetting } from '../settings/settings';
import type { CurrentFile } from './current-file';
import { fileOf, filesInTabs, loadDocument, unsavedFiles } from './documents';
import type { EditChecks } from './edit-checks';
import { publishedOn, type LanguageServers } from './language-servers';
import { describeProblem, listed, MAX_LISTED, type Problem } from './problems';
import { isInProject, pathFor, readableOf, shareCheckout } from './scope';
import { cellNumberOf, selectionIn, uriInEditor } from './selection';
import { askTypeScript, isCheckedByTypeScript } from './typescript';

const MAX_FILES = 50;
const MAX_LINE_LENGTH = 200;

export class Tools {
  constructor(
    private readonly servers: LanguageServers,
    private readonly checks: EditChecks,
    private readonly currentFile: CurrentFile,
  ) {}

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
    const edited = this.checks.editedBy(asker).slice(0, MAX_FILES);
    const isOwn = (file: string): boolean =>
      edited.includes(file) || (isWithin(asker.cwd, file) && shareCheckout(asker.cwd, file));
    // Also those of tabs that have not been shown since a reload, which no server has seen yet.
    const open = filesInTabs().filter(isOwn).slice(0, MAX_FILES);
    const readings = await this.servers.read([...new Set([...edited, ...open])], edited);
    const asked = readings.filter(({ how, problems }) => how === 'asked' && problems);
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
      return `The editor reports no errors or warnings in ${asker.cwd}. Most servers check only files that are open or that you have edited: name a file to have it checked.`;
    return [describeAll(asker, shown), left > 0 && `Not shown: the problems of ${plural(left, 'more file')}.`]
      .filter(Boolean)
      .join('\n');
  }

  private async openFiles(asker: Asker): Promise<string> {
    const open = filesInTabs();
    if (open.length === 0) return 'No file is open in the editor.';
    const { editor } = this.currentFile;
    const active = editor && open.find((file) => file === fileOf(uriInEditor(editor)));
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

function describeSelection(path: string, editor: vscode.TextEditor): string {
  if (!readSetting('editor.shareSelection')) return 'The user has turned off the sharing of their selection.';
  const selection = selectionIn(editor);
  const cell = cellNumberOf(editor);
  const place = cell ? `${path}, cell ${cell}` : path;
  if (!selection) return `Nothing is selected. The cursor is in ${place}, line ${editor.selection.start.line + 1}.`;
  const { lines, text, truncated } = selection;
  return `Selected in ${place}, lines ${lines.join(' to ')}:\n${text}${truncated ? '\n… (cut short)' : ''}`;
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
  const texts = new Map(await Promise.all([...readable].map(async (file) => [file, await textLinesOf(file)] as const)));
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
async function textLinesOf(file: string): Promise<string[]> {
  const open = vscode.workspace.textDocuments.find(({ uri }) => fileOf(uri) === file);
  return (open?.getText() ?? (await readFile(file, 'utf8').catch(() => ''))).split(/\r\n?|\n/);
}
