import * as vscode from 'vscode';

export const PROPOSAL_SCHEME = 'belay-proposal';

export interface ProposalRef {
  id: string;
  promptId: string;
}

export type Side = 'before' | 'after';

/** Ends in the real file's path, so that the editor picks its language. */
export function proposalUri({ id, promptId }: ProposalRef, side: Side, file: string): vscode.Uri {
  return vscode.Uri.file(file).with({ scheme: PROPOSAL_SCHEME, query: JSON.stringify({ id, promptId, side }) });
}

export function parseProposalUri(uri: vscode.Uri): ProposalRef & { side: Side } {
  return JSON.parse(uri.query) as ProposalRef & { side: Side };
}

interface Contents {
  read(ref: ProposalRef, side: Side): Promise<{ text: string; changedAt: number }>;
  write(ref: ProposalRef, text: string): Promise<void>;
}

/** The two sides of each proposal as files, since VS Code lets the user edit only what a file system provides. */
export function registerProposalFiles(contents: Contents, onDidChange: vscode.Event<vscode.Uri[]>): vscode.Disposable {
  const read = async (uri: vscode.Uri): ReturnType<Contents['read']> => {
    try {
      const { side, ...ref } = parseProposalUri(uri);
      return await contents.read(ref, side);
    } catch {
      throw vscode.FileSystemError.FileNotFound(uri);
    }
  };
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    async stat(uri) {
      const { text, changedAt } = await read(uri);
      const permissions = parseProposalUri(uri).side === 'before' ? vscode.FilePermission.Readonly : undefined;
      return { type: vscode.FileType.File, ctime: 0, mtime: changedAt, size: Buffer.byteLength(text), permissions };
    },
    readFile: async (uri) => Buffer.from((await read(uri)).text),
    writeFile: (uri, bytes) => contents.write(parseProposalUri(uri), Buffer.from(bytes).toString()),
    onDidChangeFile: (listener) =>
      onDidChange((uris) => void listener(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })))),
    watch: () => vscode.Disposable.from(),
    readDirectory: () => [],
    // Saving makes the file's folders first.
    createDirectory: () => undefined,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, provider, { isCaseSensitive: true });
}

/** The open diff editors of proposals. */
export function proposalTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => (tab.input instanceof vscode.TabInputTextDiff ? [{ tab, uri: tab.input.modified }] : []))
    .filter(({ uri }) => uri.scheme === PROPOSAL_SCHEME);
}

export function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
