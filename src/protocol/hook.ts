import type { PermissionUpdate, ToolInput } from './session';

/** What a hook of `claude` posts to its keeper. It is journaled, so it holds no more than the supervisor needs. */
export interface HookReport {
  event: string;
  /** When the hook started. Most run in the background, so they can arrive out of order. */
  at: number;
  /** Of `claude` itself, which behind a wrapper script is not the keeper's child. */
  pid?: number;
  conversationId?: string;
  /** It starts on a conversation from before. */
  resumes?: boolean;
  transcript?: string;
  mode?: string;
  /** Of the turn that has ended. */
  effort?: string;
  /** The start of the user's message. */
  words?: string;
  /** The end of Claude's reply. */
  reply?: string;
  /** Stands for a tool call, as a permission request has no id for it. */
  call?: string;
  editedFile?: string;
  /** What goes on after the turn. */
  background?: { tasks: { description: string; isShell: boolean }[]; scheduled: boolean };
  request?: { tool: string; input: ToolInput; suggestions?: PermissionUpdate[] };
}
