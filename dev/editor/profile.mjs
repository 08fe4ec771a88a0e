// An editor profile in a folder of its own, which shares nothing with the user's.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { forShell } from '../run.mjs';

/** Keeps a new profile off the network, and its first window free of tours and offers. */
export const QUIET_SETTINGS = {
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'extensions.ignoreRecommendations': true,
  'remote.autoForwardPorts': false,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
};

/** Folders of a profile that a template fills: the only built-in extensions to load, and Node's compiled code. */
export const BUILT_IN = 'built-in';
export const COMPILE_CACHE = 'compile-cache';
/** The built-in extension that finds problems in JSON. It starts a process in every window. */
export const JSON_SERVER = 'json-language-features';

export class Profile {
  /** `editor` comes from `findEditor`, and will run with `env` and nothing else. */
  constructor(editor, folder, env) {
    this.editor = editor;
    this.folder = folder;
    this.env = env;
    this.userData = join(folder, 'data');
    this.extensions = join(folder, 'extensions');
    this.codeServerConfig = join(folder, 'code-server.yaml');
    // Private, since it may hold code-server's password.
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  get args() {
    const config = this.editor.kind === 'code-server' ? ['--config', this.codeServerConfig] : [];
    const builtIn = join(this.folder, BUILT_IN);
    const only = existsSync(builtIn) ? ['--builtin-extensions-dir', builtIn] : [];
    return ['--user-data-dir', this.userData, '--extensions-dir', this.extensions, ...only, ...config];
  }

  /** code-server reads machine settings from a file of their own. */
  writeSettings(settings) {
    for (const scope of ['User', 'Machine']) {
      mkdirSync(join(this.userData, scope), { recursive: true });
      writeFileSync(join(this.userData, scope, 'settings.json'), JSON.stringify(settings, null, 2));
    }
  }

  async install(vsix) {
    const words = [...this.editor.cli, ...this.args, '--install-extension', vsix, '--force'];
    await promisify(execFile)(...forShell(words, { env: this.env }));
  }
}
