import { knownMode, type Kind, type PermissionMode, type SessionView, type Status } from '../protocol/session';

export const KIND_LABELS: Record<Kind, string> = {
  direct: 'Direct Session',
  server: 'Server Mode',
  interactive: 'Interactive Session',
  terminal: 'Terminal',
};

export const STATUS_LABELS: Record<Status, string> = {
  starting: 'Starting',
  running: 'Running',
  ready: 'Ready',
  working: 'Working',
  needs_input: 'Needs you',
  idle: 'Idle',
  asleep: 'Asleep',
  exited: 'Stopped',
  crashed: 'Crashed',
  error: 'Error',
  orphan: 'Orphaned',
};

export const MODE_LABELS: Record<PermissionMode, { label: string; detail: string }> = {
  default: { label: 'Ask first', detail: 'Asks before it edits files or runs commands' },
  acceptEdits: { label: 'Accept edits', detail: 'Edits files without asking, and asks before commands' },
  plan: { label: 'Plan', detail: 'Reads and plans, and changes nothing until you approve' },
  auto: { label: 'Auto', detail: "Claude Code's own checks decide what needs your approval" },
  dontAsk: { label: "Don't ask", detail: 'Refuses whatever your rules do not already allow' },
  bypassPermissions: { label: 'Bypass permissions', detail: 'Runs everything without asking' },
};

/** A mode that Belay does not know is shown by its own name. */
export function modeLabel(mode: string): string {
  const known = knownMode(mode);
  return known ? MODE_LABELS[known].label : mode;
}

/** The exit code in brackets, where it may say what went wrong. Sleep and Stop end `claude` with a code too. */
export function exitCodeNote({ status, exitCode }: SessionView): string {
  return exitCode !== null && (status === 'crashed' || status === 'error') ? ` (${exitCode})` : '';
}

export function effortLabel(level: string): string {
  return level === 'xhigh' ? 'Extra high' : level.charAt(0).toUpperCase() + level.slice(1);
}
