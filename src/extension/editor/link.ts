import type { Client } from '../../client/client';
import type { SessionMirror } from '../../client/mirror';
import type { Disposable } from '../../common/emitter';
import type { Home } from '../../system/state/home';

/** Answers what sessions ask about this window's editor. */
export function registerEditorLink(client: Client, mirror: SessionMirror, home: Home): Disposable[] {
  void [client, mirror, home];
  return [];
}
