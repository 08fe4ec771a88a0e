// The commands of Claude Code's terminal that do not work in stream-json, and what the panel does for each.
// A key has the command's name, and then its aliases. test/panel/slash-commands.test.ts checks that none is missing.
import type { ClaudeCommand } from '../../protocol/slash-commands';
import * as actions from './actions';
import { belay, note, report, show } from './actions';
import { askSideQuestion } from './side-questions';

interface Behaviour {
  description: string;
  /** Without one, it takes no argument. */
  argumentHint?: string;
  /** Later messages wait until this settles, and text that it gives is sent. Without it, a terminal is offered. */
  run?: (argument: string) => unknown;
  /** With an argument, `claude` carries it out. */
  onlyAlone?: boolean;
}

export interface PanelCommand extends ClaudeCommand, Omit<Behaviour, 'argumentHint'> {
  aliases: string[];
  /** `claude` lists it in stream-json too, but does nothing useful for it there. */
  overrides: boolean;
  /** False if it leaves a stopped session as it is, or starts it in its own way. */
  needsClaude: boolean;
}

const IN_PANEL: Record<string, Behaviour> = {
  'add-dir': { description: 'Let Claude work in another folder too', argumentHint: '[path]', run: actions.addFolder },
  'background bg': {
    description: 'Keep working in the background',
    run: note('This session runs in the background already. Close its tab or the editor, and Claude works on.'),
  },
  branch: { description: 'Try another way from here, in a new session', run: belay('fork') },
  btw: {
    description: 'Ask a side question, outside the conversation',
    argumentHint: '<question>',
    run: askSideQuestion,
  },
  copy: { description: 'Copy the last reply, or the Nth from last', argumentHint: '[N]', run: actions.copyReply },
  diff: { description: 'Review what this session has changed', run: belay('showChanges') },
  effort: {
    description: 'Choose how hard Claude thinks',
    argumentHint: '[level]',
    run: actions.pickEffort,
    onlyAlone: true,
  },
  'exit quit': { description: 'Stop this session', run: actions.stop },
  export: { description: 'Export the conversation to Markdown', run: belay('export') },
  fork: { description: 'Copy the conversation into a session that runs beside this one', run: belay('fork') },
  help: { description: 'List the commands', run: show('help') },
  hooks: { description: 'List your hooks', run: report('hooks') },
  login: { description: 'Sign in to Claude Code', run: actions.signIn },
  mcp: {
    description: 'List, reconnect and turn off MCP servers',
    argumentHint: '[reconnect|enable|disable [server]]',
    run: actions.mcp,
  },
  memory: { description: 'Open the CLAUDE.md files', run: report('memory') },
  model: { description: 'Choose the model', argumentHint: '[model]', run: actions.pickModel, onlyAlone: true },
  'permissions allowed-tools': { description: 'See and change the permission rules', run: report('permissions') },
  plan: { description: 'Turn on plan mode, or show the plan', argumentHint: '[open|description]', run: actions.plan },
  'remote-control rc': { description: 'Continue on your phone', run: belay('continueOnPhone') },
  restart: { description: 'Restart this session’s claude', run: belay('restart') },
  'resume continue': { description: 'Resume a past conversation', argumentHint: '[name or id]', run: actions.resume },
  'rewind checkpoint undo': { description: 'Go back to an earlier message', run: show('rewind') },
  status: { description: 'Show the version, account and model', run: report('status') },
  'tasks bashes': { description: 'List and stop background tasks', run: show('tasks') },
};

const IN_TERMINAL: Record<string, string> = {
  advisor: 'Choose a model that advises Claude',
  'auto-mode-setup': 'Tell auto mode about your environment',
  'autofix-pr': 'Watch the pull request and fix what fails',
  'bug share': 'Report a bug, or share the conversation',
  cd: 'Move the session to another folder',
  'changelog release-notes': 'Read what is new in Claude Code',
  chrome: 'Set up Claude in Chrome',
  color: 'Colour the terminal’s message box',
  'desktop app': 'Continue in the Claude desktop app',
  fast: 'Turn fast mode on or off',
  feedback: 'Send feedback to Anthropic',
  focus: 'Show only messages and replies',
  ide: 'Connect to Anthropic’s editor extension',
  'install-github-app': 'Set up Claude in GitHub Actions',
  'install-slack-app': 'Set up Claude in Slack',
  keybindings: 'Edit the terminal’s keys',
  logout: 'Sign out of Claude Code',
  'mobile ios android': 'Get the Claude app for your phone',
  passes: 'Share a guest pass',
  'plugin plugins marketplace': 'Install and manage plugins',
  powerup: 'Take short lessons in Claude Code',
  'privacy-settings': 'Change your privacy settings',
  radio: 'Listen to Claude FM',
  'rate-limit-options': 'Choose what to do at a usage limit',
  'remote-env': 'Choose the environment for cloud sessions',
  sandbox: 'Set up the sandbox for commands',
  'schedule routines': 'Schedule tasks in the cloud',
  'scroll-speed': 'Set how fast the terminal scrolls',
  skills: 'List and manage skills',
  statusline: 'Set up the terminal’s status line',
  stickers: 'Order stickers',
  'teleport tp': 'Bring a cloud session here',
  'terminal-setup': 'Set up a terminal’s key for new lines',
  theme: 'Choose the terminal’s colours',
  tui: 'Choose how the terminal is drawn',
  ultrareview: 'Review the branch in the cloud',
  upgrade: 'Upgrade your plan',
  'usage-credits extra-usage': 'Manage usage beyond your plan',
  voice: 'Dictate messages',
  'web-setup': 'Set up Claude Code on the web',
  workflows: 'Browse workflows',
};

const LISTED_BUT_USELESS = ['auto-mode-setup', 'color', 'fast', 'focus'];
const WITHOUT_CLAUDE = [
  'background',
  'branch',
  'copy',
  'diff',
  'exit',
  'export',
  'fork',
  'login',
  'remote-control',
  'restart',
  'resume',
  'rewind',
  'tasks',
];

const TABLE: PanelCommand[] = [
  ...Object.entries(IN_PANEL),
  ...Object.entries(IN_TERMINAL).map(([names, text]): [string, Behaviour] => [
    names,
    { description: `${text} (in a terminal)` },
  ]),
].map(([names, behaviour]) => {
  const [name = '', ...aliases] = names.split(' ');
  const overrides = behaviour.run !== undefined || LISTED_BUT_USELESS.includes(name);
  return { name, aliases, argumentHint: '', overrides, needsClaude: !WITHOUT_CLAUDE.includes(name), ...behaviour };
});

export const namesOf = ({ name, aliases = [] }: ClaudeCommand): string[] => [name, ...aliases];

/**
 * What the panel does for a command, given those that `claude` lists. Undefined for one that goes to `claude`: the
 * user's own always does, and so does one that needed a terminal until this version or account.
 */
export function panelCommand(name: string, listed: ClaudeCommand[] = []): PanelCommand | undefined {
  const command = TABLE.find((row) => namesOf(row).includes(name));
  const rivals = listed.filter((other) => namesOf(other).includes(name));
  return rivals.every(({ builtin }) => builtin && command?.overrides) ? command : undefined;
}

/** Every command of the panel and of `claude`, each once. */
export function allCommands(listed: ClaudeCommand[]): ClaudeCommand[] {
  const own = TABLE.flatMap((command) => {
    const [name, ...aliases] = namesOf(command).filter((other) => panelCommand(other, listed));
    return name ? { ...command, name, aliases } : [];
  });
  const others = listed.filter(({ name }) => !panelCommand(name, listed));
  return [...own, ...others].sort((a, b) => a.name.localeCompare(b.name));
}
