// "Remove Belay" deletes the launcher. Connecting would put it back, so from then on only the user's commands connect.
import { existsSync } from 'node:fs';
import type { Disposable } from '../common/emitter';
import type { Context } from './context';

/** The editor has one store for all the machines that it connects to. */
const keyOf = ({ home }: Context): string => `used ${home.root}`;

export function rememberUse(context: Context): Disposable {
  const { mirror, extension } = context;
  return mirror.onChange(() => {
    if (mirror.state.is === 'connected' && !extension.globalState.get(keyOf(context)))
      void extension.globalState.update(keyOf(context), true);
  });
}

export function wasRemoved(context: Context): boolean {
  return context.extension.globalState.get<boolean>(keyOf(context), false) && !existsSync(context.home.launcher);
}
