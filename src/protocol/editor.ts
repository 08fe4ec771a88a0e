// What a session's hooks ask of a window, over the window's own socket. The supervisor has no part in it.
// Hooks load this file, so it uses no schema library.
import type { Request } from './request';
import type { SessionView } from './session';

/** How long a window has for its handshake. One that is frozen costs a hook no more than this. */
export const WINDOW_HANDSHAKE_MS = 2_000;
/** How long a window waits for its language servers. What comes later is told at Claude's next step. */
export const BEFORE_EDIT_MS = 2_000;
export const AFTER_EDIT_MS = 4_000;
export const BEFORE_MESSAGE_MS = 500;
/** For a window's answer to arrive once it has stopped waiting. */
const MARGIN_MS = 1_000;

/** What a window publishes about itself in the state folder. Paths are real paths. */
export interface WindowEntry {
  pid: number;
  address: string;
  /** Empty in Restricted Mode, where a window answers for no session. */
  folders: string[];
  focusedAt: number;
  /** The files that have unsaved changes. */
  unsaved: string[];
}

/** The session that asks, as it was at its launch. */
export interface Asker extends Pick<SessionView, 'id' | 'cwd' | 'folder' | 'ruleSources'> {
  /** The setting `belay.editor.tools`. */
  editorTools: boolean;
}

interface EditingAgent {
  asker: Asker;
  /** Tells a run's main agent and its subagents apart. */
  agentKey: string;
}

export interface EditReport {
  /** For Claude. Empty when there is nothing to tell. */
  text: string;
  /** Whether a later call may have more. */
  watching: boolean;
}

/** Notes the errors that are there before an edit. False when this window will not check the edit. */
export const BeforeEdit: Request<EditingAgent & { file: string }, boolean> = {
  method: 'editor/beforeEdit',
  deadlineMs: BEFORE_EDIT_MS + MARGIN_MS,
};

/** The errors that the agent's edits have brought, and that it has not been told of. */
export const AfterEdits: Request<EditingAgent & { atMessage: boolean }, EditReport> = {
  method: 'editor/afterEdits',
  deadlineMs: AFTER_EDIT_MS + MARGIN_MS,
};

/** Tells the user that an edit waits or was refused. False when the file has been saved meanwhile. */
export const WarnOfUnsaved: Request<{ id: string; file: string; refused: boolean }, boolean> = {
  method: 'editor/warnOfUnsaved',
  deadlineMs: MARGIN_MS,
};

/** VS Code asks before it saves over a newer file only if the file's size has changed too. */
export const SAVING_WARNING =
  'If you allow the edit, the editor keeps your text, and saving it erases the edit, at times without asking.';

/** The reason of the prompt that such an edit becomes. It is in the past tense, since the user may save meanwhile. */
export const UNSAVED_REASON = `This file had unsaved changes in an editor when Claude asked, and Claude has not seen them. ${SAVING_WARNING}`;
