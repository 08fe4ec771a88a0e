import * as vscode from 'vscode';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { command, confirm } from '../messages';
import { showChanges } from './changes';
import { exportSession } from './export';
import { forkSession, resumePast } from './history';
import { parseProposalUri, PROPOSAL_SCHEME, type ProposalRef } from './proposal-files';
import { addExcerpts, offerProblems, selectedExcerpts, type Excerpt } from './selection';
import { sessionOf, type Services } from './services';

/** An id from a page, or a node of the tree. The palette and a tab's title bar name no session. */
type Target = string | { session?: SessionView; folder?: string } | undefined;

export function registerPanelCommands(services: Services): vscode.Disposable[] {
  const { panels, proposals } = services;
  const idOf = (target: Target): string | undefined => (typeof target === 'string' ? target : target?.session?.id);

  const onSession = (name: string, act: (services: Services, session: SessionView) => unknown): vscode.Disposable =>
    command(name, (target: Target) => {
      const id = idOf(target) ?? panels.lastUsed?.id;
      if (!id) throw new BelayError('Open a session first, or choose this from its menu in the Belay view.');
      return act(services, sessionOf(services, id));
    });

  /** A title bar names its editor; a key and the palette mean the active one. */
  const onProposal = (name: string, act: (ref: ProposalRef) => unknown): vscode.Disposable =>
    command(name, (uri: vscode.Uri | undefined = vscode.window.activeTextEditor?.document.uri) => {
      if (uri?.scheme !== PROPOSAL_SCHEME) throw new BelayError('Open a proposal in the diff editor first.');
      const { id, promptId } = parseProposalUri(uri);
      return act({ id, promptId });
    });

  return [
    onSession('belay.showChanges', showChanges),
    onSession('belay.fork', forkSession),
    onSession('belay.export', exportSession),
    onSession('belay.renamePanel', (_, { id }) => vscode.commands.executeCommand('belay.rename', id)),
    command('belay.find', () => panels.lastUsed?.post({ type: 'find' })),
    command('belay.focusPrompt', () => panels.lastUsed?.post({ type: 'focusPrompt' })),
    command('belay.history', (target: Target) => {
      const project = typeof target === 'object' ? target.folder : undefined;
      const session = services.mirror.sessions.get(idOf(target) ?? panels.activeSessionId ?? '');
      return resumePast(services, project ?? session?.folder);
    }),
    onProposal('belay.allowProposal', (ref) => proposals.answer({ ...ref, answer: { behavior: 'allow' } })),
    onProposal('belay.denyProposal', async (ref) => {
      const { editedByUser } = await proposals.preview(ref);
      if (editedByUser && !(await confirm('Deny this proposal?', 'Your changes to it are discarded.', 'Deny'))) return;
      await proposals.answer({ ...ref, answer: { behavior: 'deny' } });
    }),
    command('belay.addSelection', () => {
      const editor = vscode.window.activeTextEditor;
      if (!editor) throw new BelayError('Select something in an editor first.');
      return addExcerpts(services, selectedExcerpts(editor));
    }),
    command('belay.addProblems', (excerpts: Excerpt[]) => addExcerpts(services, excerpts)),
    offerProblems('belay.addProblems'),
  ];
}
