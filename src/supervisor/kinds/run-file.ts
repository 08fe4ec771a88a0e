import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateFolder, PRIVATE_FILE } from '../../system/files';
import type { Launch } from './driver';

/**
 * Writes a private file for the run that is about to start, and returns its path. It goes when the run's folder does.
 * It is not synced, since a power cut ends the run too.
 */
export function writeRunFile({ home, record, run }: Launch, name: string, text: string): string {
  const path = join(home.runFolder(record.id, run.id), name);
  makePrivateFolder(dirname(path));
  writeFileSync(path, text, { mode: PRIVATE_FILE });
  return path;
}
