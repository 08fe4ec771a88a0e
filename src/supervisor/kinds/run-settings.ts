import { join } from 'node:path';
import type { Asker } from '../../protocol/editor';
import { EDITOR_TOOLS } from '../../protocol/editor-tools';
import { findTrackingCheckout, Git } from '../../system/git/git';
import { ASKER_FILE } from '../../system/state/editor-files';
import { option } from '../claude/arguments';
import { forbidsPlugins, PLUGIN_FOLDER, pluginFiles } from '../claude/editor-plugin';
import { beforeToolHooks, newErrorHooks, takeSettings, type Hooks } from '../claude/hooks';
import type { Launch } from './driver';
import { writeRunFile } from './run-file';

/** Adds Belay's hooks, settings and editor tools to a run's arguments. */
export async function withRunSettings(
  launch: Launch,
  given: string[],
  hooks: Hooks = {},
  own: object = {},
): Promise<string[]> {
  const { home, record, run } = launch;
  const { id, cwd, folder, configDir } = record;
  const { editorTools } = launch.settings;
  const runFolder = home.runFolder(id, run.id);
  const checkout = await findTrackingCheckout(new Git(cwd, launch.program.environment));
  const withPlugin = editorTools && !forbidsPlugins(configDir);
  const { args, settings } = takeSettings(given, cwd, {
    hooks: [
      hooks,
      beforeToolHooks(home, runFolder, checkout, record.worktree?.base),
      editorTools ? newErrorHooks(home, runFolder) : {},
    ],
    allow: withPlugin ? [EDITOR_TOOLS] : [],
  });
  const ruleSources = { configDir, ofArguments: run.readRules ?? [] };
  writeRunFile(launch, ASKER_FILE, JSON.stringify({ id, cwd, folder, ruleSources, editorTools } satisfies Asker));
  if (withPlugin)
    for (const [name, text] of Object.entries(pluginFiles(home, runFolder))) writeRunFile(launch, name, text);
  return [
    // A file, since the user's own settings can hold what other users must not read in a process list.
    ...option('--settings', writeRunFile(launch, 'settings.json', JSON.stringify({ ...settings, ...own }))),
    ...option('--plugin-dir', withPlugin ? join(runFolder, PLUGIN_FOLDER) : null),
    ...args,
  ];
}
