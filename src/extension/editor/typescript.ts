// VS Code's TypeScript extension publishes problems only for files that have a tab, and never says that it has finished.
// Its server can be asked about any loaded document instead, and answers for the text of that moment.
import * as vscode from 'vscode';
import type { Problem } from './problems';

export const TYPESCRIPT_SOURCE = 'ts';

const EXTENSION = 'vscode.typescript-language-features';
const SEVERITIES: Partial<Record<string, Problem['severity']>> = { error: 'error', warning: 'warning' };
/** The compiler's complaints about unused and unreachable code, which the editor shows as warnings by default. */
const STYLE_CHECKS = new Set([6133, 6138, 6192, 6196, 7027, 7028, 7029, 7030]);

interface Response {
  body?: { start: { line: number; offset: number }; text: string; category: string; code?: number; source?: string }[];
}

/** Starts the extension. False for another language, and where the user has turned its checks off. */
export async function isCheckedByTypeScript(document: vscode.TextDocument): Promise<boolean> {
  const language = /^(typescript|javascript)(react)?$/.exec(document.languageId)?.[1];
  const extension = language && vscode.extensions.getExtension(EXTENSION);
  if (!extension || !isOn(document, 'validate.enabled', `${language}.validate.enable`)) return false;
  return Promise.resolve(extension.activate()).then(
    () => true,
    () => false,
  );
}

/** Undefined when the server does not answer. */
export async function askTypeScript(document: vscode.TextDocument): Promise<Problem[] | undefined> {
  const ask = (command: string): Thenable<Response | undefined> =>
    vscode.commands.executeCommand('typescript.tsserverRequest', command, { file: document.uri });
  const answers = await Promise.all([ask('syntacticDiagnosticsSync'), ask('semanticDiagnosticsSync')]).catch(() => []);
  const [syntax, semantics] = answers.map((answer) => answer?.body);
  if (!syntax || !semantics) return undefined;
  const lenient = isOn(document, 'reportStyleChecksAsWarnings', 'typescript.reportStyleChecksAsWarnings');
  return [...syntax, ...semantics].flatMap(({ start, text, category, code = 0, source = TYPESCRIPT_SOURCE }) => {
    const severity = SEVERITIES[lenient && category === 'error' && STYLE_CHECKS.has(code) ? 'warning' : category];
    return severity
      ? { line: start.line, column: start.offset, severity, message: text, origin: `${source} ${code}` }
      : [];
  });
}

/** Newer editors have moved the extension's settings to `js/ts`, and still read them under their former names. */
function isOn(document: vscode.TextDocument, name: string, formerName: string): boolean {
  const settings = vscode.workspace.getConfiguration(undefined, document);
  return [`js/ts.${name}`, formerName].every((key) => settings.get(key) !== false);
}
