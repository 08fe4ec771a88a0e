// The files in a run's folder, which its keeper writes and the supervisor reads.
import { join } from 'node:path';
import { listFolder } from '../files';

export interface Segment {
  path: string;
  /** No frame in it has a lower number. */
  firstSeq: number;
}

export function claimPath(runFolder: string): string {
  return join(runFolder, 'claim.json');
}

export function agentPath(runFolder: string): string {
  return join(runFolder, 'agent.json');
}

export function checkpointPath(runFolder: string): string {
  return join(runFolder, 'checkpoint.json');
}

export function segmentPath(runFolder: string, firstSeq: number): string {
  return join(runFolder, `journal-${firstSeq}.log`);
}

/** Oldest first. */
export function listSegments(runFolder: string): Segment[] {
  return listFolder(runFolder)
    .map((name) => ({ path: join(runFolder, name), firstSeq: Number(/^journal-(\d+)\.log$/.exec(name)?.[1]) }))
    .filter(({ firstSeq }) => firstSeq > 0)
    .sort((a, b) => a.firstSeq - b.firstSeq);
}
