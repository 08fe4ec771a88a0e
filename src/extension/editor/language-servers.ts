// Reads what the user's language servers say about files. TypeScript's is asked. The others publish when they like, and
// need not say anything about a clean file, so this keeps track of which have spoken.
import * as vscode from 'vscode';
import { pollFor } from '../../system/timing';
import { fileOf, filesInTabs, hasText, loadDocument, textOf, textOnDisk } from './documents';
import type { Problem, Reading } from './problems';
import { askTypeScript, isCheckedByTypeScript, TYPESCRIPT_SOURCE } from './typescript';

/** How long to wait for a server that has published on such files before, and for one that may not exist. */
const KNOWN_SERVER_MS = 1_500;
const UNKNOWN_SERVER_MS = 300;
/** A server often publishes the changed file first, and the files that use it a moment later. */
const QUIET_MS = 200;
/** After this long, silence means that nothing has changed. A server that has never spoken may still be starting. */
const SILENCE_MS = 5_000;
const FIRST_SILENCE_MS = 120_000;
/** For a file that is not the point of a reading, in case the editor has missed a change to it. */
const OTHER_RELOAD_MS = 300;
const LOOK_EVERY_MS = 25;

export interface FileReading extends Reading {
  file: string;
  /** An answer that was asked for is complete. More may follow what was published. */
  how: 'asked' | 'published';
}

interface Loaded {
  file: string;
  document: vscode.TextDocument;
  text: string;
  usesTypeScript: boolean;
  /** Whether the document has that text. */
  isCurrent(): boolean;
}

export class LanguageServers {
  private readonly startedAt = Date.now();
  private readonly changedAt = new WeakMap<vscode.TextDocument, number>();
  private readonly heardAt = new WeakMap<vscode.TextDocument, number>();
  /** The languages that a server has published on. */
  private readonly served = new Set<string>();
  /** Those of them for which it did so on a file with no tab, as many servers do not. */
  private readonly servedHidden = new Set<string>();
  readonly subscriptions = [
    vscode.workspace.onDidOpenTextDocument((document) => this.changedAt.set(document, Date.now())),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.changedAt.set(document, Date.now());
    }),
    vscode.languages.onDidChangeDiagnostics(({ uris }) => this.notePublished(uris)),
  ];

  /** Reads the files as they are at this call. It waits for the editor and its servers on those that are `awaited`. */
  async read(files: string[], awaited: string[]): Promise<FileReading[]> {
    const loaded = (await Promise.all(files.map((file) => load(file, awaited.includes(file))))).flat();
    const main = loaded.filter(({ file }) => awaited.includes(file));
    // One file's text decides the errors of the others.
    const isUpToDate = (one: Loaded): boolean => [one, ...main].every((each) => each.isCurrent());
    const asked = loaded
      .filter(({ usesTypeScript }) => usesTypeScript)
      .map(async (one): Promise<FileReading> => {
        const { file, document, text } = one;
        return { file, how: 'asked', text, problems: isUpToDate(one) ? await askTypeScript(document) : undefined };
      });
    await Promise.all(main.map((one) => this.untilPublished(one)));
    const published = loaded.map((one): FileReading => {
      const { file, document, text, usesTypeScript } = one;
      const isKnown = isUpToDate(one) && this.hasAnswered(document);
      return {
        file,
        how: 'published',
        text,
        problems: isKnown ? publishedOn(document.uri, usesTypeScript) : undefined,
      };
    });
    return [...(await Promise.all(asked)), ...published];
  }

  private async untilPublished({ file, document, usesTypeScript }: Loaded): Promise<void> {
    const served = filesInTabs().includes(file) ? this.served : this.servedHidden;
    const ms = served.has(document.languageId) ? KNOWN_SERVER_MS : usesTypeScript ? 0 : UNKNOWN_SERVER_MS;
    const isQuiet = (): boolean => Date.now() - (this.heardAt.get(document) ?? 0) >= QUIET_MS;
    if (ms > 0) await pollFor(ms, LOOK_EVERY_MS, () => Promise.resolve(this.hasAnswered(document) && isQuiet()));
  }

  private hasAnswered(document: vscode.TextDocument): boolean {
    const changedAt = this.changedAt.get(document);
    if (changedAt === undefined && vscode.languages.getDiagnostics(document.uri).length > 0) return true;
    const since = changedAt ?? this.startedAt;
    const silence = this.served.has(document.languageId) ? SILENCE_MS : FIRST_SILENCE_MS;
    return (this.heardAt.get(document) ?? 0) >= since || Date.now() - since > silence;
  }

  private notePublished(uris: readonly vscode.Uri[]): void {
    const changed = new Set(uris.map(String));
    for (const document of vscode.workspace.textDocuments.filter(({ uri }) => changed.has(String(uri)))) {
      const { uri, languageId } = document;
      this.heardAt.set(document, Date.now());
      // An event does not say who published, and nobody waits for TypeScript's.
      if (/^(type|java)script/.test(languageId) && publishedOn(uri, true).length === 0) continue;
      this.served.add(languageId);
      if (!this.servedHidden.has(languageId) && !filesInTabs().includes(fileOf(uri) ?? ''))
        this.servedHidden.add(languageId);
    }
  }
}

async function load(file: string, isAwaited: boolean): Promise<Loaded[]> {
  const onDisk = textOnDisk(file) ?? '';
  const document = await loadDocument(file, isAwaited ? undefined : OTHER_RELOAD_MS);
  if (!document) return [];
  const text = document.isDirty ? textOf(document) : onDisk;
  const usesTypeScript = await isCheckedByTypeScript(document);
  return [{ file, document, text, usesTypeScript, isCurrent: () => hasText(document, text) }];
}

/** The errors and warnings that the Problems view has for a file. */
export function publishedOn(uri: vscode.Uri, withoutTypeScript: boolean): Problem[] {
  return vscode.languages.getDiagnostics(uri).flatMap(({ range: { start }, severity, message, source, code }) => {
    if (severity > vscode.DiagnosticSeverity.Warning || (withoutTypeScript && source === TYPESCRIPT_SOURCE)) return [];
    return {
      line: start.line + 1,
      column: start.character + 1,
      severity: severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning',
      message,
      origin: [source, typeof code === 'object' ? code.value : code].filter(Boolean).join(' '),
    };
  });
}
