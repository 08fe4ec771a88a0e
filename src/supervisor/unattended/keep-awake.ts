// Keeps the machine awake while a session works, if the setting belay.keepAwake is on.
import { spawn, type ChildProcess } from 'node:child_process';
import type { SessionView } from '../../protocol/session';
import { stayAwakeCommands } from '../../system/stay-awake';
import type { Registry } from '../sessions/registry';

export function keepAwakeWhileWorking(registry: Registry): void {
  const { board, services } = registry;
  let holder: ChildProcess | undefined;

  /** After the last command has failed, `holder` stays set, so that the next try comes with the next work. */
  const hold = ([best = [], ...others]: string[][]): void => {
    const [command, ...args] = best;
    if (!command) return;
    const child = (holder = spawn(command, args, { stdio: ['pipe', 'ignore', 'inherit'], windowsHide: true }));
    child.stdin.on('error', () => undefined);
    child.on('error', console.error).on('close', () => {
      if (holder !== child) return;
      if (others.length > 0) return hold(others);
      board.warn('awake', `Belay cannot keep this machine awake, as ${command} failed. Turn belay.keepAwake off.`);
    });
  };
  const review = (): void => {
    const { keepAwake } = services.store.settings;
    const wanted = keepAwake && registry.all().some(({ id }) => isAtWork(board.get(id)));
    if (!keepAwake || (wanted && !holder)) board.warn('awake', undefined);
    if (wanted && !holder) hold(stayAwakeCommands());
    if (wanted) return;
    holder?.stdin?.end();
    holder = undefined;
  };
  registry.onChange(review);
  services.store.onSettingsChange(review);
}

/** A wait counts, since a machine that sleeps through it continues nothing. */
function isAtWork(session: SessionView | undefined): boolean {
  if (!session) return false;
  return session.status === 'working' || session.conversations.some(({ status }) => status === 'working');
}
