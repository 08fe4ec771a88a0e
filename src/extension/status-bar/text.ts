import type { LinkState } from '../../client/mirror';
import { isBridge } from '../../common/kinds';
import { plural } from '../../common/text';
import type { SessionView } from '../../protocol/session';

export interface StatusText {
  text: string;
  /** The same without icons, for screen readers and the tooltip. */
  spoken: string;
  alarm?: 'warning' | 'error';
}

/** Undefined when there is nothing to show. */
export function statusText(state: LinkState, sessions: SessionView[]): StatusText | undefined {
  if (state.is === 'failed') return { text: '$(error) Belay: disconnected', spoken: state.error, alarm: 'error' };
  if (state.is === 'reconnecting') {
    return {
      text: '$(sync~spin) Belay: reconnecting',
      spoken: 'Belay is reconnecting. Your sessions are still running.',
    };
  }
  const running = sessions.filter(({ live, kind }) => live && !isBridge(kind)).length;
  const waiting = sessions.filter(({ status }) => status === 'needs_input').length;
  const bridges = sessions.filter(({ kind, live, restartAt }) => isBridge(kind) && (live || restartAt !== null));
  if (running === 0 && bridges.length === 0) return undefined;

  const parts = running > 0 ? [{ icon: 'hubot', words: `${running} running` }] : [];
  if (waiting > 0) parts.push({ icon: 'bell-dot', words: `${waiting} ${waiting === 1 ? 'needs' : 'need'} you` });
  if (bridges.length > 0) parts.push({ icon: 'broadcast', words: describeBridges(bridges) });
  return {
    text: parts.map(({ icon, words }) => `$(${icon}) ${words}`).join('  '),
    spoken: `Belay: ${parts.map(({ words }) => words).join(', ')}`,
    alarm: waiting > 0 ? 'warning' : undefined,
  };
}

function describeBridges(bridges: SessionView[]): string {
  const ready = bridges.filter(({ link }) => link !== null).length;
  const all = plural(bridges.length, 'bridge');
  if (ready > 0) return ready === bridges.length ? `${all} ready` : `${ready} of ${all} ready`;
  return `${all} ${bridges.some(({ status }) => status === 'starting') ? 'starting' : 'down'}`;
}
