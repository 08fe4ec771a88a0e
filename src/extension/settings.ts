import * as vscode from 'vscode';
import type { Environment, Introduction } from '../protocol/supervisor';
import { realPath } from './workspace';

export const AUTO_START = 'server.autoStartFolders';

/** All of Belay's settings that could run something have machine scope, so a repository cannot set them. */
export function setting<Value>(name: string, fallback: Value): Value {
  return vscode.workspace.getConfiguration('belay').get(name, fallback);
}

export function changeSetting(name: string, value: unknown): Thenable<void> {
  return vscode.workspace.getConfiguration('belay').update(name, value, vscode.ConfigurationTarget.Global);
}

export function startsWithFolder({ folder }: { folder: string }): boolean {
  return setting<string[]>(AUTO_START, []).some((path) => realPath(path) === folder);
}

export function introduce(): Introduction {
  const environment = { ...process.env, ...setting<Environment>('environment', {}) } as Environment;
  const claudePath = setting<string>('claudePath', '');
  if (claudePath) delete environment.BELAY_CLAUDE;
  const settings = {
    claudePath,
    claudeArgs: setting('claudeArgs', undefined),
    allowBypassPermissions: setting('allowBypassPermissions', undefined),
    autoResume: setting('autoResume', undefined),
    sleepAfterMinutes: setting('sleepAfterMinutes', undefined),
    maskSecrets: setting('maskSecrets', undefined),
    serverSpawnMode: setting('server.spawnMode', undefined),
    serverCapacity: setting('server.capacity', undefined),
    serverRecap: setting('server.recap', undefined),
    logMaxMegabytes: setting('logs.maxMegabytes', undefined),
    keepDays: setting('storage.keepDays', undefined),
    keepMegabytes: setting('storage.keepMegabytes', undefined),
  };
  return { environment, settings };
}
