// Restricted Mode: a window may watch and stop sessions, but not start or steer one. `claude -p` never asks about
// trust, and a command that is hidden from menus can still be called.
import * as vscode from 'vscode';
import { ClaimNotification, MarkSeen } from '../../protocol/attention';
import { WatchLog } from '../../protocol/bridge';
import { ReadOlder, WatchConversation } from '../../protocol/conversation';
import * as direct from '../../protocol/direct';
import { untrustedWorkspace } from '../../protocol/errors';
import { ListChangedFiles, ListConversations } from '../../protocol/history';
import { CancelLanding, ReadLandingLog } from '../../protocol/landing';
import { Diagnose, ListExternal, MeasureMemory } from '../../protocol/machine';
import { CancelMove } from '../../protocol/moves';
import * as sessions from '../../protocol/sessions';
import { Hello, LocateClaude, Shutdown } from '../../protocol/supervisor';
import { DetachTerminal, ResizeTerminal, WatchTerminal } from '../../protocol/terminal';
import { ReadCommandOutput } from '../../protocol/turns';
import { ForeseeForget } from '../../protocol/worktrees';

/** Some of these would wake a sleeping `claude`. The supervisor refuses that, since Hello says `restricted`. */
const HARMLESS = [
  // Watching
  [sessions.WatchSessions, sessions.ListEvents, WatchConversation, ReadOlder, WatchLog, ClaimNotification, MarkSeen],
  [WatchTerminal, ResizeTerminal, DetachTerminal, ListChangedFiles, ListConversations],
  [direct.GetContextUsage, direct.GetCatalog, direct.SuggestFiles, ReadLandingLog, ReadCommandOutput],
  // Stopping
  [sessions.InterruptSession, sessions.StopSession, sessions.KillSession, sessions.EndIfUnused, CancelMove],
  [direct.InterruptAndWithdraw, direct.WithdrawMessage, direct.StopTask, CancelLanding],
  // Belay's own records, and the machine
  [
    sessions.RenameSession,
    sessions.DismissFailure,
    sessions.ForgetSession,
    ForeseeForget,
    Hello,
    Shutdown,
    LocateClaude,
    Diagnose,
    ListExternal,
    MeasureMemory,
  ],
].flatMap((group) => group.map(({ method }) => method));

/** The window's client calls this before every request, so a new request is refused until it is listed above. */
export function checkRequest(method: string): void {
  if (!HARMLESS.includes(method)) requireTrust();
}

/** Call this directly only in a command that would otherwise ask the user questions before it is refused. */
export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) throw untrustedWorkspace();
}
