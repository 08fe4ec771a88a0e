import * as vscode from 'vscode';
import type { SessionMirror } from '../../client/mirror';
import type { SessionView } from '../../protocol/session';
import { everyHalfMinute } from '../workbench/row-view';
import { statusDetails, statusText } from './text';

const LINK_COMMANDS = {
  'belay.openInClaude': 'Open in Claude',
  'belay.copyLink': 'Copy Link',
  'belay.showQrCode': 'QR Code',
};

export function registerStatusBar(mirror: SessionMirror): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('belay.status', vscode.StatusBarAlignment.Left);
  item.name = 'Belay';
  item.command = 'belay.showSessions';
  const refresh = (): void => {
    const sessions = [...mirror.sessions.values()];
    const status = statusText(mirror.state, sessions);
    if (!status) return item.hide();
    item.text = status.text;
    item.accessibilityInformation = { label: status.spoken };
    item.tooltip = tooltipOf(status.spoken, sessions);
    item.backgroundColor = status.alarm && new vscode.ThemeColor(`statusBarItem.${status.alarm}Background`);
    item.show();
  };
  return vscode.Disposable.from(item, mirror.onChange(refresh), everyHalfMinute(refresh));
}

function tooltipOf(summary: string, sessions: SessionView[]): vscode.MarkdownString {
  const tooltip = new vscode.MarkdownString().appendText(summary);
  tooltip.isTrusted = { enabledCommands: [...Object.keys(LINK_COMMANDS), 'belay.overview'] };
  for (const line of statusDetails(sessions, Date.now())) tooltip.appendMarkdown('\n\n').appendText(line);
  tooltip.appendMarkdown('\n\n[While You Were Away](command:belay.overview)');
  for (const { id, name } of sessions.filter(({ link }) => link !== null)) {
    const argument = encodeURIComponent(JSON.stringify([id]));
    const links = Object.entries(LINK_COMMANDS).map(([command, title]) => `[${title}](command:${command}?${argument})`);
    tooltip.appendMarkdown('\n\n').appendText(`${name}: `).appendMarkdown(links.join(' · '));
  }
  return tooltip;
}
