// Tells the user once, in the focused window, about sessions that are out of sight.
import * as vscode from 'vscode';
import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import { hasTerminal } from '../../common/kinds';
import { oneLine } from '../../common/text';
import { ClaimNotification, MarkSeen } from '../../protocol/attention';
import type { Attention, SessionView } from '../../protocol/session';
import { summaryOf } from '../inbox/rows';
import type { Views } from '../sessions/views';
import { changeSetting, readSetting } from '../settings/settings';
import type { SettingName } from '../settings/values';
import { showBriefly, withoutLinks } from '../workbench/messages';

const DETAIL_LENGTH = 160;
const SILENCE = 'Don’t Show Again';

const KINDS: Record<Attention['about'], { setting: SettingName; one: string; many: string }> = {
  needs_input: { setting: 'notify.needsInput', one: 'needs you', many: 'need you' },
  finished: { setting: 'notify.finished', one: 'has finished', many: 'have finished' },
  crashed: { setting: 'notify.crashed', one: 'has stopped unexpectedly', many: 'have stopped unexpectedly' },
};

export function registerNotifications(client: Client, mirror: SessionMirror, views: Views): vscode.Disposable {
  /** What this window has already asked about, as the mirror takes a moment to show the result. */
  const handled = new Map<string, string>();
  const isNew = (id: string, what: string): boolean => handled.get(id) !== what && !!handled.set(id, what);

  /** A terminal's status arrives a moment late, so when the user looks away, all up to then is marked as seen. */
  const terminalsInSight = new Set<string>();
  const noteLookingAway = ({ id, kind }: SessionView): void => {
    if (hasTerminal(kind) && vscode.window.state.focused && views.isVisible(id)) terminalsInSight.add(id);
    else if (terminalsInSight.delete(id)) client.deliver(MarkSeen, { id, at: Date.now() }).catch(() => undefined);
  };

  const review = async (): Promise<void> => {
    mirror.sessions.forEach(noteLookingAway);
    if (!vscode.window.state.focused || mirror.state.is !== 'connected') return;
    const claims = [...mirror.sessions.values()].map(async (session) => {
      const { id, attention } = session;
      if (!attention) return [];
      const ref = { id, at: attention.at };
      const visible = views.isVisible(id);
      if (!isNew(id, JSON.stringify([attention, visible]))) return [];
      try {
        if (visible) await client.deliver(MarkSeen, ref);
        return !visible && !attention.told && (await client.call(ClaimNotification, ref)) ? [session] : [];
      } catch {
        handled.delete(id);
        return [];
      }
    });
    const claimed = (await Promise.all(claims)).flat();
    for (const about of Object.keys(KINDS) as Attention['about'][]) {
      const sessions = claimed.filter(({ attention }) => attention?.about === about);
      void notify(mirror, about, sessions);
    }
  };
  const events = [mirror.onChange, views.onDidChangeVisibility, vscode.window.onDidChangeWindowState];
  return vscode.Disposable.from(...events.map((on) => on(() => void review())));
}

/** What piled up while no window had the focus comes as one notification. */
async function notify(mirror: SessionMirror, about: Attention['about'], sessions: SessionView[]): Promise<void> {
  const kind = KINDS[about];
  const [first] = sessions;
  if (!first || !readSetting(kind.setting)) return;
  const alone = sessions.length === 1;
  const text = alone
    ? `“${first.name}” ${kind.one}${detailOf(about, first)}`
    : `${sessions.length} sessions ${kind.many}.`;
  const show = about === 'finished' ? vscode.window.showInformationMessage : vscode.window.showWarningMessage;
  const choice = await show(withoutLinks(text), alone ? 'Open' : 'Show', SILENCE);
  if (!choice) return;
  if (choice === SILENCE) return changeSetting(kind.setting, false);
  // An extension cannot take a notification back.
  if (about === 'needs_input' && !sessions.some(({ id }) => mirror.sessions.get(id)?.status === 'needs_input'))
    showBriefly('That has been answered already.');
  await vscode.commands.executeCommand(alone ? 'belay.open' : 'belay.showSessions', first.id);
}

function detailOf(about: Attention['about'], { prompts: [prompt], error, cwd }: SessionView): string {
  if (about === 'needs_input' && prompt) return `: ${oneLine(summaryOf(prompt, cwd), DETAIL_LENGTH)}`;
  return about === 'crashed' && error ? `. ${oneLine(error, DETAIL_LENGTH)}` : '.';
}
