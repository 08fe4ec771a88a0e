// All rules about a session's permission mode. The record holds it: `permissionMode` is what the next run starts in,
// and `lastMode` is the last that any run has reported.
import { BelayError } from '../../protocol/errors';
import { knownMode, type PermissionMode } from '../../protocol/session';
import type { Settings } from '../../protocol/settings';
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

/** If the user never chose a mode, the next run still follows their Claude Code settings. */
export function withReportedMode(record: SessionRecord, mode: string, switched = false): Edits {
  const isChoice = record.permissionMode !== null || switched;
  const allowed = mode !== BYPASS || record.bypassConfirmed;
  return { lastMode: mode, permissionMode: (isChoice && allowed && knownMode(mode)) || record.permissionMode };
}

/** With no mode given, `claude` uses `default` on pipes and `auto` in a terminal. So a move names the last mode. */
export function modeAfterMove({ permissionMode, lastMode }: SessionRecord): PermissionMode | null {
  return permissionMode ?? (lastMode === BYPASS ? null : knownMode(lastMode)) ?? null;
}

export function modeOfFork({ permissionMode }: SessionRecord): PermissionMode | null {
  return permissionMode === BYPASS ? 'default' : permissionMode;
}
