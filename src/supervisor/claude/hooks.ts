// Hooks for one `claude` process alone. They go on its command line, never into the user's settings.
import { EDITING_TOOLS } from '../../common/tools';
import { EDITOR_TOOLS } from '../../protocol/editor-tools';
import { BelayError } from '../../protocol/errors';
import { SNAPSHOT_MS } from '../../protocol/limits';
import { CHECK_MARK, WINDOW_ENTRY } from '../../system/state/editor-files';
import type { Home } from '../../system/state/home';
import { settingsIn } from './argument-rules';
import { launcherCommand, launcherCommandIfAny } from './launcher';

/** Its timeout is in seconds, and must fit a timer. A prompt never expires, and the terminal's dialog outlasts it. */
const PROMPT_TIMEOUT_SECONDS = 20 * 24 * 3600;

/** For the hooks that a turn waits for. Each ends by itself before that, so `claude` never reports one as failed. */
const TIMEOUT_SECONDS = SNAPSHOT_MS / 1000 + 5;

const STATUS_EVENTS = ['SessionStart', 'UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'StopFailure'];

/** Any other may change files, an MCP server's too. A subagent's own tools run hooks as well. */
const READING_TOOLS = [
  ...['Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch', 'ToolSearch', 'Agent', 'Task', 'TodoWrite'],
  ...['TaskCreate', 'TaskUpdate', 'TaskGet', 'TaskList', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'],
  `${EDITOR_TOOLS}__.*`,
];

export type Hooks = Record<string, object[]>;

export function statusHooks(home: Home, address: string): Hooks {
  const report = hookOf(launcherCommand(home, 'report', address));
  return {
    // In the background, so that they cannot delay a turn.
    ...Object.fromEntries(STATUS_EVENTS.map((event) => [event, [{ hooks: [{ ...report, async: true }] }]])),
    PermissionRequest: [{ hooks: [{ ...report, timeout: PROMPT_TIMEOUT_SECONDS }] }],
  };
}

/** In a git checkout a snapshot precedes a turn's first change. An edit also asks the windows, in the same process. */
export function beforeToolHooks(home: Home, runFolder: string, checkout?: string, base?: string): Hooks {
  const before = (matcher: string, command: string[]): object => ({ matcher, hooks: [timedHookOf(command)] });
  const edits = `^(${EDITING_TOOLS.join('|')})$`;
  if (!checkout)
    return { PreToolUse: [before(edits, launcherCommandIfAny(home.run, WINDOW_ENTRY, home, 'edit', runFolder))] };
  const args = [runFolder, checkout, ...(base ? [`refs/heads/${base}`] : [])];
  const others = `^(?!(${[...READING_TOOLS, ...EDITING_TOOLS].join('|')})$).+`;
  return {
    PreToolUse: [
      before(others, launcherCommand(home, 'snapshot', ...args)),
      before(edits, launcherCommand(home, 'edit', ...args)),
    ],
  };
}

/** After a whole batch of tools, since the first of several edits often breaks what the next one mends. */
export function newErrorHooks(home: Home, runFolder: string): Hooks {
  const hooks = [timedHookOf(launcherCommandIfAny(runFolder, CHECK_MARK, home, 'errors', runFolder))];
  return { PostToolBatch: [{ hooks }], UserPromptSubmit: [{ hooks }] };
}

export function recapHooks(home: Home, recapPath: string): Hooks {
  return { SessionStart: [{ matcher: 'startup', hooks: [hookOf(launcherCommand(home, 'recap', recapPath))] }] };
}

interface OwnSettings {
  hooks?: Hooks;
  permissions?: { allow?: string[] };
}

/** `claude` takes only one `--settings`, so Belay's hooks and rules join the user's own, if the arguments have one. */
export function takeSettings(
  args: string[],
  cwd: string,
  added: { hooks: Hooks[]; allow: string[] },
): { args: string[]; settings: object } {
  const at = args.findLastIndex((arg) => /^--settings(=|$)/.test(arg));
  const joined = args[at]?.slice('--settings='.length);
  const value = at === -1 ? '{}' : joined || (args[at + 1] ?? '');
  const own = settingsIn(value, cwd) as OwnSettings | null | undefined;
  if (!own)
    throw new BelayError(`--settings ${value} is neither JSON nor a file of JSON. Correct it, or leave it out.`);
  const hooks = { ...own.hooks };
  for (const [event, ours] of added.hooks.flatMap((some) => Object.entries(some)))
    hooks[event] = [...(hooks[event] ?? []), ...ours];
  const permissions = { ...own.permissions, allow: [...(own.permissions?.allow ?? []), ...added.allow] };
  return { args: at === -1 ? args : args.toSpliced(at, joined ? 1 : 2), settings: { ...own, hooks, permissions } };
}

/** With `args`, `claude` puts no shell before the command. */
function hookOf([command, ...args]: string[]): object {
  return { type: 'command', command, args };
}

function timedHookOf(command: string[]): object {
  return { ...hookOf(command), timeout: TIMEOUT_SECONDS };
}
