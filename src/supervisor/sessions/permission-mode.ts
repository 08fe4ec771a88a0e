// All rules about a session's permission mode. The record holds it: `permissionMode` is what the next run starts in,
// and `lastMode` is what the newest run has said that it is in.
import { BelayError } from '../../protocol/errors';
import { knownMode, type PermissionMode } from '../../protocol/session';
import type { Settings } from '../../protocol/settings';
import type { Abilities } from '../kinds/driver';
import type { Edits, SessionRecord } from '../store/record';

const BYPASS = 'bypassPermissions';

export function checkMode(settings: Settings, mode: string | null, confirmed: boolean): void {
  if (mode !== BYPASS) return;
  if (!settings.allowBypassPermissions) {
    throw new BelayError(
      'Bypassing permissions is turned off on this machine. Turn on the setting belay.allowBypassPermissions, or choose another mode.',
      'bypass-disabled',
    );
  }
  if (!confirmed) {
    throw new BelayError(
      'With bypassPermissions, Claude runs any command and changes any file without asking. Confirm that first (--yes on the command line).',
      'needs-confirmation',
    );
  }
}

/** The user chose the mode in Belay. They confirm bypassing once for each session. */
export function withChosenMode(
  { bypassConfirmed }: Pick<SessionRecord, 'bypassConfirmed'>,
  mode: PermissionMode | null,
  confirmed = false,
): Pick<SessionRecord, 'permissionMode' | 'bypassConfirmed'> {
  return { permissionMode: mode, bypassConfirmed: bypassConfirmed || (mode === BYPASS && confirmed) };
}

/** `claude` says that it is in the mode. A session that left its mode to the user's Claude Code settings still does. */
export function withReportedMode(record: SessionRecord, mode: string, can: Abilities): Edits {
  if (mode === record.lastMode) return {};
  const isChoice = record.permissionMode !== null || (can.keepModeSwitch && record.lastMode !== undefined);
  const allowed = mode !== BYPASS || record.bypassConfirmed;
  return { lastMode: mode, permissionMode: (isChoice && allowed && knownMode(mode)) || record.permissionMode };
}

export function shownMode({ permissionMode, lastMode }: SessionRecord, live: boolean): string | null {
  return (live && lastMode) || permissionMode;
}

/** With no mode given, `claude` asks first on pipes and not in a terminal, so a move names the one that it was in. */
export function modeAfterMove({ permissionMode, lastMode }: SessionRecord): PermissionMode | null {
  return permissionMode ?? (lastMode === BYPASS ? null : knownMode(lastMode)) ?? null;
}

export function modeOfFork({ permissionMode }: SessionRecord): PermissionMode | null {
  return permissionMode === BYPASS ? 'default' : permissionMode;
}
