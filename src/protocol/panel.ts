// What a session panel's page and its window say to each other. The page also makes requests of the supervisor, which
// the window passes on. In both cases the window fills in `id`, so a page can only ever act on its own session.
import * as z from 'zod/mini';
import { Image } from './conversation';
import { EditorContext } from './editor-context';
import type { ErrorCode } from './errors';
import { request } from './request';
import type { SessionView } from './session';
import { SessionRef } from './sessions';

export const PageCall = z.object({
  call: z.string(),
  method: z.string(),
  params: z.record(z.string(), z.unknown()),
  /** Which page it is from, in the side bar, where one page follows another. */
  key: z.optional(z.string()),
});
export type PageCall = z.infer<typeof PageCall>;

export type PageEvent =
  | { type: 'facts'; facts: Facts }
  | { type: 'result'; call: string; result: unknown }
  | { type: 'failure'; call: string; message: string; code: ErrorCode }
  /** Adds to what the user is writing. */
  | { type: 'add'; unsent: Unsent }
  | { type: 'chip'; chip?: Chip }
  | { type: 'find' }
  | { type: 'focusMessageBox' }
  | { type: 'focusPrompt' }
  | { type: 'proposalChanged'; promptId: string };

/** All that the page shows apart from the conversation. */
export interface Facts {
  sessionId: string;
  /** Missing until the supervisor has answered, and when it knows no such session. */
  session?: SessionView;
  link: 'off' | 'connecting' | 'connected' | 'reconnecting' | 'failed';
  linkError?: string;
  trusted: boolean;
  maskSecrets: boolean;
}

/** What of the editor is offered to go with the next message. Its `key` changes with the selection. */
export interface Chip {
  key: string;
  context: EditorContext;
}

const Draft = z.object({ text: z.string(), images: z.array(Image) });
export type Draft = z.infer<typeof Draft>;

/** A message that the supervisor has not acknowledged. One with an `error` waits for the user. */
const Outgoing = z.extend(Draft, {
  id: z.string(),
  context: z.optional(EditorContext),
  error: z.optional(z.string()),
  /** Set when it is a change to a past message that the user has yet to send. */
  purpose: z.optional(z.enum(['edit', 'fork'])),
  /** Set when it is the user's own command, and no message. */
  command: z.optional(z.string()),
});
export type Outgoing = z.infer<typeof Outgoing>;

const Unsent = z.object({
  draft: Draft,
  outbox: z.array(Outgoing),
  /** What is filled in on each open prompt, by the prompt's id. */
  forms: z.optional(z.record(z.string(), z.unknown())),
  /** The key of the chip that the user has removed. */
  removedChip: z.optional(z.string()),
});
export type Unsent = z.infer<typeof Unsent>;

/** What VS Code keeps for a page across reloads. */
export interface PageState {
  sessionId: string;
  /** Which page saved it, as in `PageCall`. */
  key?: string;
  /** Only until the window has stored it, which a window whose extensions have restarted never does. */
  unsent?: Unsent;
}

/** The page has loaded and takes events. Gives what the user left unsent in this session. */
export const PageReady = request('panel/ready', SessionRef).returns<Unsent | undefined>();

/** Returns once it is stored. */
export const KeepUnsent = request('panel/keepUnsent', z.extend(SessionRef, { unsent: Unsent })).returns();

export const Ping = request('panel/ping', SessionRef).returns();

const Focus = z.enum(['messageBox', 'page', 'outside']);
export type Focus = z.infer<typeof Focus>;

/** Says where the keyboard has gone. */
export const NoteFocus = request('panel/focus', z.extend(SessionRef, { focus: Focus })).returns();

const ACTIONS = [
  'resume',
  'retry',
  'dismiss',
  'stop',
  'kill',
  'open',
  'continueHere',
  'showQrCode',
  'signIn',
  'locateClaude',
  'trust',
  'reconnect',
  'history',
  'pickMode',
] as const;
export type Action = (typeof ACTIONS)[number];

/** Does what needs VS Code's own interface. */
export const RunAction = request('panel/action', z.extend(SessionRef, { action: z.enum(ACTIONS) })).returns();

/** Shows the model menu. `current` is the name of the entry to mark. */
export const PickModel = request('panel/model', z.extend(SessionRef, { current: z.optional(z.string()) })).returns();

const Position = z.optional(z.int().check(z.gte(1)));
const FileLocation = z.object({ path: z.string(), line: Position, column: Position });
export type FileLocation = z.infer<typeof FileLocation>;

/** A relative path starts at the session's working folder. */
export const OpenFile = request('panel/openFile', z.extend(SessionRef, FileLocation.shape)).returns();

/** Opens text that is too long for the page in a read-only editor. */
export const OpenText = request(
  'panel/openText',
  z.extend(SessionRef, { title: z.string(), text: z.string() }),
).returns();

export const CopyText = request('panel/copy', z.extend(SessionRef, { text: z.string() })).returns();

/** A message that may have a checkpoint. It has `earlierText` if that would take files further back than was asked. */
export const RewindPoint = z.object({ messageId: z.string(), earlierText: z.optional(z.string()) });
export type RewindPoint = z.infer<typeof RewindPoint>;

/** Shows what rewinding the files to the first point with a checkpoint would change, and does it if the user agrees. */
export const OfferRewind = request('panel/rewind', z.extend(SessionRef, { points: z.array(RewindPoint) })).returns();

/** The file of an Edit or Write prompt, as it is and as Allow would leave it. */
export interface ProposalPreview {
  /** Null when there is no such file yet. */
  before: string | null;
  /** Null when the edit does not fit the file. */
  after: string | null;
  editedByUser: boolean;
  warnings: string[];
}

const ProposalRef = z.extend(SessionRef, { promptId: z.string() });
export type ProposalRef = z.infer<typeof ProposalRef>;

export const PreviewProposal = request('panel/proposal', ProposalRef).returns<ProposalPreview>();

/** Opens the proposal in the diff editor, where the user can change it. */
export const OpenProposal = request('panel/openProposal', ProposalRef).returns();
