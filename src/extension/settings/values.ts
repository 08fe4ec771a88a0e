// The valid values of each setting. The editor hands over whatever settings.json holds, without checking it.
import * as z from 'zod/mini';
import { Settings } from '../../protocol/settings';

const { shape } = Settings;
const on = z._default(z.boolean(), true);
/** As in `terminal.integrated.env`, null removes a variable. */
const Variable = z.nullable(z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String)));

const SCHEMAS = {
  claudePath: shape.claudePath,
  claudeArgs: shape.claudeArgs,
  environment: z._default(z.record(z.string(), Variable), {}),
  allowBypassPermissions: shape.allowBypassPermissions,
  autoResume: shape.autoResume,
  waitOutFailures: shape.waitOutFailures,
  keepAwake: shape.keepAwake,
  'editor.tools': shape.editorTools,
  'editor.shareSelection': on,
  openIn: z._default(z.enum(['tab', 'sideBar']), 'tab'),
  maskSecrets: shape.maskSecrets,
  nodePath: z._default(z.string(), ''),
  'land.check': shape.landCheck,
  'land.squash': shape.landSquash,
  'land.checkMinutes': shape.landCheckMinutes,
  'server.spawnMode': shape.serverSpawnMode,
  'server.capacity': shape.serverCapacity,
  'server.autoStartFolders': z._default(z.array(z.string()), []),
  'server.recap': shape.serverRecap,
  'logs.maxMegabytes': shape.logMaxMegabytes,
  'storage.keepDays': shape.keepDays,
  'storage.keepMegabytes': shape.keepMegabytes,
  sleepAfterMinutes: shape.sleepAfterMinutes,
  'worktree.setupCommand': shape.worktreeSetup,
  'notify.needsInput': on,
  'notify.finished': on,
  'notify.failed': on,
  'notify.crashed': on,
  'notify.collision': on,
  'notify.program': shape.notifyProgram,
};

export type SettingName = keyof typeof SCHEMAS;
export type SettingValue<Name extends SettingName> = z.output<(typeof SCHEMAS)[Name]>;
export const SETTING_NAMES = Object.keys(SCHEMAS) as SettingName[];

export function isValid(name: SettingName, raw: unknown): boolean {
  return SCHEMAS[name].safeParse(raw).success;
}

/** The value from settings.json, or the default when that is not valid. */
export function valueOf<Name extends SettingName>(name: Name, raw: unknown): SettingValue<Name> {
  return SCHEMAS[name].parse(isValid(name, raw) ? raw : undefined) as SettingValue<Name>;
}
