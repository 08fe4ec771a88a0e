import { join } from 'node:path';
import { listPaths } from './files';

const FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Where an organisation puts its settings for Claude Code. The first need not exist. */
export function managedSettingsFiles(): string[] {
  const folder = FOLDERS[process.platform] ?? '/etc/claude-code';
  return [join(folder, 'managed-settings.json'), ...listPaths(join(folder, 'managed-settings.d'))];
}
