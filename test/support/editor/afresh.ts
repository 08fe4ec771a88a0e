import { rmSync } from 'node:fs';
import { join } from 'node:path';

/**
 * An editor costs more to start than most tests cost to run, so a test has several parts, with this between them.
 * It leaves no session, tab, notification or record of the model or a bridge. Settings and trust stay.
 */
export async function startAfresh({ box, editor }) {
  for (const { id } of await box.json('ls')) {
    await box.belay('stop', id);
    await box.belay('forget', id);
  }
  await editor.runCommand('View: Close All Editors');
  await editor.openView();
  await editor.welcome().waitFor();
  await editor.clearNotifications();
  box.model.requests.length = 0;
  rmSync(join(box.home, 'bridge-spawns.jsonl'), { force: true });
}
