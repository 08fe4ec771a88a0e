// The editor's tools, as a plugin for one `claude` process. `--mcp-config` would also do, but with that flag the first
// turn waits up to 30 s instead of 2 for the user's own servers, and `claude` refuses it under a managed-mcp.json.
import { join } from 'node:path';
import { FIXED_RESULTS, TOOL_MS, UNKNOWN_METHOD } from '../../protocol/editor-tools';
import { parseJson, readText } from '../../system/files';
import { managedSettingsFiles } from '../../system/managed-settings';
import { shellQuote } from '../../system/quoting';
import type { Home } from '../../system/state/home';
import { launcherCommand } from './launcher';

export const PLUGIN_FOLDER = 'plugin';
const SCRIPT = join(PLUGIN_FOLDER, 'serve.sh');
/** When `claude` gives a call up. The server answers before that, unless it could not start. */
const CALL_TIMEOUT_MS = TOOL_MS + 5_000;

/** By their paths in the run's folder. */
export function pluginFiles(home: Home, runFolder: string): Record<string, string> {
  const server = launcherCommand(home, 'tools', runFolder);
  const scripted = process.platform !== 'win32';
  const [command, ...args] = scripted ? ['/bin/sh', join(runFolder, SCRIPT), ...server] : server;
  const editor = { command, args, timeout: CALL_TIMEOUT_MS };
  const manifest = { name: 'belay', description: "The editor's tools", mcpServers: { editor } };
  return {
    [join(PLUGIN_FOLDER, '.claude-plugin', 'plugin.json')]: JSON.stringify(manifest),
    ...(scripted && { [SCRIPT]: handshakeScript() }),
  };
}

/** An organisation can forbid plugins on the command line, and `claude` then refuses to start with one. */
export function forbidsPlugins(configDir: string): boolean {
  return [...managedSettingsFiles(), join(configDir, 'remote-settings.json')].some((file) => {
    try {
      const settings = parseJson(readText(file)?.trim() ?? '') as { disableSideloadFlags?: unknown } | undefined;
      return settings?.disableSideloadFlags === true;
    } catch {
      // What Belay may not read, `claude` may not either.
      return false;
    }
  });
}

/**
 * A first turn waits for its servers' handshakes. So the shell gives the answers that never change, and starts the real
 * server, which is its arguments, only for another line. No Node process delays a launch, or stays in memory.
 */
function handshakeScript(): string {
  const outcomes = [
    ...Object.entries(FIXED_RESULTS).map(([method, result]) => [method, 'result', result] as const),
    ['server/discover', 'error', UNKNOWN_METHOD] as const,
  ];
  const cases = outcomes.map(
    ([method, field, value]) => `    *'"method":"${method}"'*) reply ${field} ${shellQuote(JSON.stringify(value))} ;;`,
  );
  return [
    `serve() { printf '%s\\n' "$line" | "$@"; }`,
    'reply() {',
    '  id=${line#*\\"id\\":}',
    `  printf '{"jsonrpc":"2.0","id":%s,"%s":%s}\\n' "\${id%%[,\\}]*}" "$1" "$2"`,
    '}',
    'while IFS= read -r line; do',
    '  case $line in',
    `    *'"method":"tools/call"'*) serve "$@" ;;`,
    `    *'"method":"notifications/'*) ;;`,
    ...cases,
    '    *) serve "$@" ;;',
    '  esac',
    'done',
    '',
  ].join('\n');
}
