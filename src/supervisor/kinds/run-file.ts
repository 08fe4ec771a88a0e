import { join } from 'node:path';
import { makePrivateFolder, replaceFile } from '../../system/files';
import type { Launch } from './driver';

/** Writes a private file for the run that is about to start, and returns its path. It goes when the run's folder does. */
export function writeRunFile({ home, record, run }: Launch, name: string, text: string): string {
  const folder = home.runFolder(record.id, run.id);
  makePrivateFolder(folder);
  replaceFile(join(folder, name), text);
  return join(folder, name);
}
