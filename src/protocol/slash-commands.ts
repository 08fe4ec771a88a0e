// Requests behind the slash commands that Belay carries out itself.
import * as z from 'zod/mini';
import type { Catalog } from './direct';
import { LAUNCH_DEADLINE_MS } from './limits';
import { request } from './request';
import { SessionRef } from './sessions';

/** A command of the catalog. One that is not `builtin` is the user's, a project's, a plugin's or a server's. */
export type ClaudeCommand = Catalog['commands'][number] & { aliases?: string[]; builtin?: boolean };

/** How long `claude` gets for a request that waits for the model or for an MCP server. */
export const SLOW_ANSWER_MS = 180_000;
const SLOW_DEADLINE_MS = LAUNCH_DEADLINE_MS + SLOW_ANSWER_MS;

/** It leaves out the server's configuration, which can hold secrets. */
export interface McpServer {
  name: string;
  /** `connected`, `pending`, `failed`, `needs-auth` or `disabled`. A later `claude` may have more. */
  status: string;
  error?: string;
  /** Where it is configured, such as `user` or `project`. */
  scope?: string;
  tools: number;
}

export const ListMcpServers = request('commands/mcp', SessionRef, LAUNCH_DEADLINE_MS).returns<McpServer[]>();

export const MCP_CHANGES = ['reconnect', 'enable', 'disable'] as const;
export type McpChange = (typeof MCP_CHANGES)[number];

/** `claude` remembers for the project that a server is disabled. */
export const ChangeMcpServer = request(
  'commands/changeMcp',
  z.extend(SessionRef, { name: z.string(), change: z.enum(MCP_CHANGES) }),
  SLOW_DEADLINE_MS,
).returns();

const Exchange = z.object({ question: z.string(), response: z.string() });

/** Asks the model about the conversation without adding to it. `history` has the side questions before this one. */
export const AskSideQuestion = request(
  'commands/sideQuestion',
  z.extend(SessionRef, { question: z.string(), history: z.array(Exchange) }),
  SLOW_DEADLINE_MS,
).returns<string>();

export interface Plan {
  path: string;
  text: string;
}

/** Null until Claude has written one. */
export const ReadPlan = request('commands/plan', SessionRef, LAUNCH_DEADLINE_MS).returns<Plan | null>();

const FolderRef = z.extend(SessionRef, { path: z.string() });

/** Lets Claude work in one more folder, in this run and later ones. Takes a path as typed, and gives the real one. */
export const AddFolder = request('commands/addFolder', FolderRef, LAUNCH_DEADLINE_MS).returns<string>();

/** Gives a warning for the user if the run that is live keeps the folder, as one that was launched with it does. */
export const RemoveFolder = request('commands/removeFolder', FolderRef, LAUNCH_DEADLINE_MS).returns<string[]>();

export const RULE_BEHAVIORS = { deny: 'Deny', ask: 'Ask', allow: 'Allow' } as const;
export const RULE_FILES = {
  localSettings: 'Local settings',
  projectSettings: 'Project settings',
  userSettings: 'User settings',
} as const;

const keysOf = <Key extends string>(table: Record<Key, string>): Key[] => Object.keys(table) as Key[];

const SavedRule = z.object({
  rule: z.string(),
  behavior: z.enum(keysOf(RULE_BEHAVIORS)),
  source: z.enum(keysOf(RULE_FILES)),
});
export type SavedRule = z.infer<typeof SavedRule>;

/** Has `claude` change one of its settings files, and waits for the session to follow. Gives warnings for the user. */
export const ChangeRule = request(
  'commands/changeRule',
  z.extend(SessionRef, { ...SavedRule.shape, change: z.enum(['add', 'remove']) }),
  LAUNCH_DEADLINE_MS,
).returns<string[]>();

export interface ReportRow {
  label?: string;
  text: string;
  /** Where it comes from, and the file of that, if there is one. */
  source?: string;
  file?: string;
  /** `text` is a folder that `RemoveFolder` takes. */
  isAddedFolder?: boolean;
  /** Set for a rule that `ChangeRule` can remove. */
  saved?: SavedRule;
}

export interface Report {
  warnings: string[];
  sections: { title: string; rows: ReportRow[] }[];
}

const TOPICS = ['permissions', 'hooks', 'memory', 'status'] as const;
export type Topic = (typeof TOPICS)[number];

/** What the session's `claude` is running with. */
export const GetReport = request(
  'commands/report',
  z.extend(SessionRef, { topic: z.enum(TOPICS) }),
  LAUNCH_DEADLINE_MS,
).returns<Report>();

// The rest are a page's requests of its window.

const BELAY_COMMANDS = ['showChanges', 'fork', 'export', 'restart', 'continueOnPhone'] as const;
export type BelayCommand = (typeof BELAY_COMMANDS)[number];

export const RunBelayCommand = request(
  'panel/belayCommand',
  z.extend(SessionRef, { command: z.enum(BELAY_COMMANDS) }),
).returns();

export const EnterPlanMode = request('panel/planMode', SessionRef).returns();

/** Undefined when the user chooses none. */
export const PickFolder = request('panel/pickFolder', SessionRef).returns<string | undefined>();

/** Opens the past conversation with that id or name, or a part of that name. */
export const ResumeNamed = request('panel/resumeNamed', z.extend(SessionRef, { name: z.string() })).returns();

/** Moves the session to a terminal, and types the command there without sending it. False if it did not move. */
export const TakeToTerminal = request(
  'panel/takeToTerminal',
  z.extend(SessionRef, { command: z.string() }),
).returns<boolean>();
