import { readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { Emitter, nextEvent, type Disposable } from '../../common/emitter';
import { SAVING_WARNING, UNSAVED_REASON } from '../../protocol/editor';
import { BelayError, hasCode } from '../../protocol/errors';
import type { ProposalPreview, ProposalRef } from '../../protocol/panel';
import type { ParamsOf } from '../../protocol/request';
import type { Prompt } from '../../protocol/session';
import { AnswerPrompt, type Answer } from '../../protocol/sessions';
import { realPath } from '../../system/paths';
import { fileOf, unsavedFiles } from '../editor/documents';
import {
  closeProposalTabs,
  documentAt,
  parseProposalUri,
  PROPOSAL_SCHEME,
  proposalUri,
  registerProposalFiles,
  type FileContent,
  type SideRef,
} from './files';
import { inputFor, proposedFileOf, proposedText, withLf } from './proposed-text';

const STORAGE_KEY = 'proposals';

type Allow = Extract<Answer, { behavior: 'allow' }>;

/** An edit that changes nothing is an error to `claude`, and a write of it would create an empty file. */
const UNDONE: Answer = {
  behavior: 'deny',
  message: 'The user undid this whole change in the diff editor, so nothing was written.',
};

/** The file of an Edit or Write prompt as the user was shown it, and the user's own changes. */
interface Proposal extends ProposalRef {
  file: string;
  before: string | null;
  /** The user's version, as last saved in the diff editor. */
  saved?: string;
  changedAt: number;
}

/** Edit and Write prompts as diffs that the user can change. Answers pass through here to take those changes along. */
export class Proposals {
  private readonly proposals: Map<string, Proposal>;
  private readonly filesChanged = new Emitter<vscode.Uri[]>();
  private readonly changed = new Emitter<ProposalRef>();
  readonly onDidChange = this.changed.on;
  readonly subscriptions: Disposable[];

  constructor(
    private readonly client: Client,
    private readonly mirror: SessionMirror,
    private readonly storage: vscode.Memento,
  ) {
    const stored = storage.get<Proposal[]>(STORAGE_KEY, []);
    this.proposals = new Map(stored.map((proposal) => [proposal.promptId, proposal]));
    // One at a time: two saves of a document cancel each other.
    let tidied = Promise.resolve();
    const tidy = (): void => void (tidied = tidied.then(() => this.closeAnswered()).catch(console.error));
    this.subscriptions = [
      registerProposalFiles(
        { read: (ref) => this.read(ref), write: (ref, text) => this.save(ref, text) },
        this.filesChanged.on,
      ),
      vscode.workspace.onDidChangeTextDocument(({ document: { uri }, contentChanges }) => {
        if (uri.scheme === PROPOSAL_SCHEME) this.changed.fire(parseProposalUri(uri));
        // An event with no changes says that a document has become dirty or clean.
        else if (contentChanges.length === 0)
          for (const proposal of this.proposals.values())
            if (realPath(proposal.file) === fileOf(uri)) this.changed.fire(proposal);
      }),
      mirror.onChange(tidy),
      vscode.window.tabGroups.onDidChangeTabs(tidy),
    ];
  }

  async preview(ref: ProposalRef): Promise<ProposalPreview> {
    const { proposal, prompt } = await this.load(ref);
    const edited = usersVersion(proposal, prompt);
    // The prompt's own reason has said it, unless the typing began later.
    const unsaved = prompt.reason !== UNSAVED_REASON && unsavedFiles().includes(realPath(proposal.file));
    return {
      before: proposal.before,
      after: edited ?? proposedText(prompt, proposal.before),
      editedByUser: edited !== undefined,
      warnings: [
        ...(unsaved
          ? [`This file has unsaved changes in an editor, which Claude does not see. ${SAVING_WARNING}`]
          : []),
        ...(isUndone(proposal, edited)
          ? ['You have undone all of it. Allow writes nothing, and tells Claude so.']
          : []),
      ],
    };
  }

  async open(ref: ProposalRef, viewColumn: vscode.ViewColumn): Promise<void> {
    const { file } = (await this.load(ref)).proposal;
    const sides = [proposalUri(ref, 'before', file), proposalUri(ref, 'after', file)];
    const title = `${basename(file)} (Claude's proposal)`;
    await vscode.commands.executeCommand('vscode.diff', ...sides, title, { viewColumn, preview: false });
  }

  async answer({ answer, ...ref }: ParamsOf<typeof AnswerPrompt>): Promise<void> {
    if (answer.behavior === 'allow' && this.proposals.has(ref.promptId)) {
      answer = await this.approval(ref, answer);
    }
    await this.client.deliver(AnswerPrompt, { ...ref, answer });
  }

  private async read({ side, ...ref }: SideRef): Promise<FileContent> {
    // VS Code restores a diff editor before the supervisor has said which prompts are open.
    this.mirror.start();
    if (this.mirror.state.is === 'connecting') await nextEvent(this.mirror.onChange);
    // The editor of an answered proposal is about to close, and is saved first.
    if (this.isAnswered(ref)) return { text: '', changedAt: 0 };
    const { proposal, prompt } = await this.load(ref);
    const text = side === 'before' ? proposal.before : (proposal.saved ?? proposedText(prompt, proposal.before));
    return { text: text ?? '', changedAt: proposal.changedAt };
  }

  private async save({ promptId }: ProposalRef, saved: string): Promise<void> {
    const proposal = this.proposals.get(promptId);
    if (proposal) await this.update(proposal, { saved });
  }

  private readonly isAnswered = ({ id, promptId }: ProposalRef): boolean => {
    const { sessions, state } = this.mirror;
    return state.is === 'connected' && !sessions.get(id)?.prompts.some((prompt) => prompt.id === promptId);
  };

  /** The answer that writes what the user saw. Throws, once, if the file has changed since they saw the diff. */
  private async approval(ref: ProposalRef, allow: Allow): Promise<Answer> {
    const { proposal, prompt } = await this.load(ref);
    const edited = usersVersion(proposal, prompt);
    const before = await readIfPresent(proposal.file);
    if (before !== proposal.before) {
      await this.update(proposal, { before, saved: edited === undefined ? undefined : proposal.saved });
      this.filesChanged.fire([proposalUri(ref, 'before', proposal.file), proposalUri(ref, 'after', proposal.file)]);
      throw new BelayError(
        `${basename(proposal.file)} has changed since this was proposed. ` +
          'The diff now starts from the file as it is: check it, then answer again.',
      );
    }
    if (isUndone(proposal, edited)) return UNDONE;
    const after = edited ?? (prompt.tool === 'Write' ? proposedText(prompt, before) : null);
    return { ...allow, updatedInput: after === null ? undefined : inputFor(prompt, before, after) };
  }

  private async load({ id, promptId }: ProposalRef): Promise<{ proposal: Proposal; prompt: Prompt }> {
    const { cwd, prompts } = this.mirror.get(id);
    const prompt = prompts.find((open) => open.id === promptId);
    const path = prompt && proposedFileOf(prompt);
    if (!prompt || !path) throw new BelayError('This proposal has already been answered.', 'already-answered');
    const file = resolve(cwd, path);
    const before = this.proposals.has(promptId) ? null : await readIfPresent(file);
    const proposal = this.proposals.get(promptId) ?? { id, promptId, file, before, changedAt: prompt.askedAt };
    this.proposals.set(promptId, proposal);
    return { proposal, prompt };
  }

  private async update(proposal: Proposal, change: Partial<Proposal>): Promise<void> {
    Object.assign(proposal, change, { changedAt: Date.now() });
    this.changed.fire(proposal);
    await this.store();
  }

  /** The user's versions outlast a reload. What they have not saved, VS Code keeps by itself. */
  private async store(): Promise<void> {
    const edited = [...this.proposals.values()].filter(({ saved }) => saved !== undefined);
    await this.storage.update(STORAGE_KEY, edited);
  }

  private async closeAnswered(): Promise<void> {
    const answered = [...this.proposals.values()].filter(this.isAnswered);
    for (const { promptId } of answered) this.proposals.delete(promptId);
    if (answered.some(({ saved }) => saved !== undefined)) await this.store();
    await closeProposalTabs(this.isAnswered);
  }
}

/** Undefined while the user has changed nothing. */
function usersVersion(proposal: Proposal, prompt: Prompt): string | undefined {
  const document = documentAt(proposalUri(proposal, 'after', proposal.file));
  const proposed = proposedText(prompt, proposal.before) ?? '';
  // A document's text leaves out the byte order mark.
  const mark = proposed.startsWith('\ufeff') ? '\ufeff' : '';
  const text = document?.isDirty ? mark + document.getText() : proposal.saved;
  return text === undefined || withLf(text) === withLf(proposed) ? undefined : text;
}

function isUndone({ before }: Proposal, edited: string | undefined): boolean {
  return edited !== undefined && withLf(edited) === withLf(before ?? '');
}

function readIfPresent(file: string): Promise<string | null> {
  return readFile(file, 'utf8').catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
    return null;
  });
}
