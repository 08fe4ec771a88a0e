import * as vscode from 'vscode';

const SCHEME = 'belay-text';

/** Read-only documents for text that is in no file: a long output, or a file as it once was. */
export class Documents {
  private readonly texts = new Map<string, () => string | Promise<string>>();

  readonly subscriptions = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => this.texts.get(query)?.(),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
  ];

  /** The end of `path` names the tab and picks the language. */
  add(path: string, read: () => string | Promise<string>): vscode.Uri {
    const query = crypto.randomUUID();
    this.texts.set(query, read);
    return vscode.Uri.file(path).with({ scheme: SCHEME, query });
  }
}
