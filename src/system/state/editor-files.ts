// The files through which a run's hooks and tools reach the editor.
import { join } from 'node:path';
import type { Asker } from '../../protocol/editor';
import { readJson } from '../files';

export const ASKER_FILE = 'asker.json';
/** The start of the name of a window's entry, in the folder `run`. */
export const WINDOW_ENTRY = 'window-';
/** The start of a mark's name. A mark says which window is checking an agent's edits. */
export const CHECK_MARK = 'checking-';

export function readAsker(runFolder: string): Asker {
  const asker = readJson(join(runFolder, ASKER_FILE)) as Asker | undefined;
  if (!asker) throw new Error(`${runFolder} has no ${ASKER_FILE}. Restart the session.`);
  return asker;
}

export function checkMarkPath(runFolder: string, agentId = 'main'): string {
  return join(runFolder, CHECK_MARK + agentId.replace(/\W/g, ''));
}
