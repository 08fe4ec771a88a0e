// What each system needs in order to run a command at login. Nothing here touches the machine.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { escapeHtml } from '../common/html';

export type LoginEntry =
  /** `link` is a symbolic link to the file, which is how systemd enables a unit. */
  | { is: 'file'; path: string; text: string; link?: string }
  | { is: 'registry'; key: string; name: string; value: string };

export interface LoginHost {
  platform: NodeJS.Platform;
  homeFolder: string;
  /** XDG_CONFIG_HOME, or its default. */
  configFolder: string;
}

const RUN_KEY = 'HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run';

/** On Linux, the systemd unit and then the autostart entry. Each state folder has entries of its own. */
export function loginEntries(host: LoginHost, stateFolder: string, command: string[]): LoginEntry[] {
  const name = `belay-${createHash('sha256').update(stateFolder).digest('hex').slice(0, 8)}`;
  if (host.platform === 'win32') {
    const value = `conhost.exe --headless cmd.exe /d /c call ${command.map((word) => `"${word}"`).join(' ')}`;
    return [{ is: 'registry', key: RUN_KEY, name, value }];
  }
  if (host.platform === 'darwin') {
    const path = join(host.homeFolder, 'Library', 'LaunchAgents', `${name}.plist`);
    return [{ is: 'file', path, text: launchdAgent(name, command) }];
  }
  const units = join(host.configFolder, 'systemd', 'user');
  const link = join(units, 'default.target.wants', `${name}.service`);
  return [
    { is: 'file', path: join(units, `${name}.service`), text: systemdUnit(command), link },
    { is: 'file', path: join(host.configFolder, 'autostart', `${name}.desktop`), text: desktopEntry(command) },
  ];
}

/** The sessions that it starts are in its cgroup, so stopping the unit must not end them. */
function systemdUnit(command: string[]): string {
  // systemd refuses a program whose own path has a quote or a backslash, and takes any argument.
  const words = command.map((word) => JSON.stringify(word).replace(/[%$]/g, '$&$&'));
  return lines(
    '[Unit]',
    'Description=Belay: continue Claude Code sessions after a restart',
    '[Service]',
    'Type=oneshot',
    'RemainAfterExit=yes',
    'KillMode=process',
    `ExecStart=/bin/sh ${words.join(' ')}`,
    '[Install]',
    'WantedBy=default.target',
  );
}

function desktopEntry(command: string[]): string {
  // A backslash is doubled once for the quoting of Exec, and once more as part of a string value.
  const quote = (word: string): string => `"${word.replace(/["`$\\]/g, '\\$&')}"`.replace(/[%\\]/g, '$&$&');
  const exec = `Exec=/bin/sh ${command.map(quote).join(' ')}`;
  return lines('[Desktop Entry]', 'Type=Application', 'Name=Belay', 'NoDisplay=true', exec);
}

function launchdAgent(label: string, command: string[]): string {
  const string = (text: string): string => `<string>${escapeHtml(text)}</string>`;
  return lines(
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0"><dict>',
    `<key>Label</key>${string(label)}`,
    `<key>ProgramArguments</key><array>${command.map(string).join('')}</array>`,
    '<key>RunAtLoad</key><true/>',
    '<key>AbandonProcessGroup</key><true/>',
    '</dict></plist>',
  );
}

function lines(...all: string[]): string {
  return `${all.join('\n')}\n`;
}
