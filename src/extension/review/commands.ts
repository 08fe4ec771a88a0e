// The commands of a review.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import type { Disposable } from '../../common/emitter';
import { hasTerminal } from '../../common/kinds';
import { plural } from '../../common/text';
import { ListChanges, type Changes } from '../../protocol/changes';
import { BelayError } from '../../protocol/errors';
import type { SessionView } from '../../protocol/session';
import { idOf, pickSession, type Target } from '../sessions/target';
import type { Views } from '../sessions/views';
import { command, inform, showBriefly, withProgress } from '../workbench/messages';
import { requireTrust } from '../workbench/trust';
import { CommentStore } from './comment-store';
import { openImage } from './images';
import { registerNotes } from './notes';
import { pickFile, pickTurn } from './pickers';
import { revertFile } from './revert';
import { sendComments } from './send';
import { activeReview, openReview, trackActiveReview } from './tabs';
import { registerThreads } from './threads';
import { registerVersions, versionAt } from './versions';

export interface ReviewHost {
  views: Views;
  /** The session whose panel is in sight, and which a command with this argument is meant for. */
  panelInSight(argument: unknown): string | undefined;
  /** Lists what Claude Code's editing tools changed, which needs no git. */
  showEditedFiles(session: SessionView): Promise<void>;
}

export function registerReview(
  client: Client,
  mirror: SessionMirror,
  storage: vscode.Memento,
  host: ReviewHost,
): Disposable[] {
  const store = new CommentStore(storage);
  const sending = new Set<string>();

  /** The session that a command was given, else the one in sight, else the user's choice of those that fit. */
  const sessionFor = async (
    target: Target,
    fits: (session: SessionView) => boolean,
  ): Promise<SessionView | undefined> => {
    const uri = target instanceof vscode.Uri ? target : (target as { uri?: unknown } | undefined)?.uri;
    const id = versionAt(uri)?.id ?? idOf(target) ?? activeReview()?.id ?? host.panelInSight(target);
    const sessions = await mirror.list();
    if (id !== undefined) return sessions.find((session) => session.id === id) ?? mirror.get(id);
    const fitting = sessions.filter(fits);
    return fitting.length === 1 ? fitting[0] : pickSession(fitting);
  };
  const list = async ({ id }: SessionView, turn?: number): Promise<Changes> => {
    const changes = await withProgress(client.deliver(ListChanges, { id, turn }), 'Reading changes');
    if (changes) return changes;
    throw new BelayError('Git has seen no turn of this session. Review Changes lists what its editing tools changed.');
  };
  const show = async (session: SessionView, changes: Changes, turn?: number): Promise<void> => {
    await openReview(session, changes, turn);
    if (changes.files.length === 0) inform('This session has no changes to review.');
  };
  const hasChanges = ({ changes }: SessionView): boolean => changes !== null;

  return [
    registerVersions(client),
    registerNotes(),
    registerThreads(store),
    trackActiveReview(),
    mirror.onChange(() => {
      if (mirror.state.is === 'connected') store.prune((id) => mirror.sessions.has(id));
    }),
    command('belay.openImage', (thread: vscode.CommentThread) => openImage(client, thread)),

    command('belay.showChanges', async (target: Target) => {
      const session = await sessionFor(target, ({ kind }) => kind !== 'server');
      if (!session) return;
      if (!vscode.workspace.isTrusted) {
        inform('Restricted Mode runs no git, so this has only what Claude’s editing tools changed.');
        return host.showEditedFiles(session);
      }
      const changes = await withProgress(client.deliver(ListChanges, { id: session.id }), 'Reading changes');
      await (changes ? show(session, changes) : host.showEditedFiles(session));
    }),

    command('belay.reviewTurn', async (target: Target) => {
      requireTrust();
      const session = await sessionFor(target, hasChanges);
      const choice = session && (await pickTurn(await list(session)));
      if (choice) await show(session, await list(session, choice.turn), choice.turn);
    }),

    command('belay.revertFile', async (target: Target) => {
      requireTrust();
      const session = await sessionFor(target, hasChanges);
      if (!session) return;
      const clicked = versionAt(target);
      if (clicked) return revertFile(client, session, clicked);
      const turn = activeReview()?.id === session.id ? activeReview()?.turn : undefined;
      const { root, files } = await list(session, turn);
      if (files.length === 0) return inform('This session has no changes to revert.');
      const file = await pickFile(files, versionAt(vscode.window.activeTextEditor?.document.uri)?.file.path);
      if (file) await revertFile(client, session, { turn, root, file });
    }),

    command('belay.sendComments', async (target: Target) => {
      requireTrust();
      const session = await sessionFor(target, ({ id }) => store.of(id).length > 0);
      // A second click must not send them a second time.
      if (!session || sending.has(session.id)) return;
      const count = store.of(session.id).length;
      if (count === 0) return inform('This session has no comments. In its review, press + beside a line to add one.');
      sending.add(session.id);
      await withProgress(sendComments(client, store, session), 'Sending comments').finally(() =>
        sending.delete(session.id),
      );
      if (!hasTerminal(session.kind)) return showBriefly(`Sent ${plural(count, 'comment')} to “${session.name}”.`);
      host.views.open(session);
      showBriefly('Your comments are in the terminal’s input box. Press Enter there to send them.');
    }),
  ];
}
