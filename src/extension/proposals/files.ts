import * as vscode from 'vscode';
import type { ProposalRef } from '../../protocol/panel';

export const PROPOSAL_SCHEME = 'belay-proposal';

type Side = 'before' | 'after';
export type SideRef = ProposalRef & { side: Side };

/** Ends in the real file's path, so that the editor picks its language. */
export function proposalUri({ id, promptId }: ProposalRef, side: Side, file: string): vscode.Uri {
  return vscode.Uri.file(file).with({ scheme: PROPOSAL_SCHEME, query: JSON.stringify({ id, promptId, side }) });
}

export function parseProposalUri(uri: vscode.Uri): SideRef {
  return JSON.parse(uri.query) as SideRef;
}

export interface FileContent {
  text: string;
  changedAt: number;
}

interface Contents {
  read(ref: SideRef): Promise<FileContent>;
  write(ref: ProposalRef, text: string): Promise<void>;
}

/** The two sides of each proposal as files, since VS Code lets the user edit only what a file system provides. */
export function registerProposalFiles(contents: Contents, onDidChange: vscode.Event<vscode.Uri[]>): vscode.Disposable {
  const refuse = (uri: vscode.Uri): never => {
    throw vscode.FileSystemError.NoPermissions(uri);
  };
  const provider: vscode.FileSystemProvider = {
    async stat(uri) {
      const ref = parseProposalUri(uri);
      const { text, changedAt } = await contents.read(ref);
      const permissions = ref.side === 'before' ? vscode.FilePermission.Readonly : undefined;
      return { type: vscode.FileType.File, ctime: 0, mtime: changedAt, size: Buffer.byteLength(text), permissions };
    },
    readFile: async (uri) => Buffer.from((await contents.read(parseProposalUri(uri))).text),
    writeFile: (uri, bytes) => contents.write(parseProposalUri(uri), Buffer.from(bytes).toString()),
    onDidChangeFile: (listener) =>
      onDidChange((uris) => void listener(uris.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })))),
    watch: () => vscode.Disposable.from(),
    readDirectory: () => [],
    createDirectory: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(PROPOSAL_SCHEME, provider, { isCaseSensitive: true });
}

export async function closeProposalTabs(shouldClose: (ref: ProposalRef) => boolean): Promise<void> {
  const isOver = (uri: vscode.Uri): boolean => uri.scheme === PROPOSAL_SCHEME && shouldClose(parseProposalUri(uri));
  // A tab with unsaved changes would ask before it closes.
  for (const document of vscode.workspace.textDocuments) {
    if (document.isDirty && isOver(document.uri)) await document.save();
  }
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input, isDirty }) => !isDirty && input instanceof vscode.TabInputTextDiff && isOver(input.modified));
  if (tabs.length > 0) await vscode.window.tabGroups.close(tabs, true);
}

export function documentAt(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
}
