import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { editedFileOf } from '../../common/tools';
import type { Prompt } from '../../protocol/session';
import type { Session } from '../sessions/session';

/** The prompts, with each edit naming the other sessions that are under way and have edited its file. */
export function withCollisions(session: Session, prompts: Prompt[], all: Session[]): Prompt[] {
  return prompts.map((prompt) => {
    const file = editedFileOf(prompt.tool, prompt.input);
    if (file === undefined) return prompt;
    const target = identityOf(session, file);
    const others = all.filter(
      (other) => other !== session && editedFilesOf(other).some((path) => identityOf(other, path) === target),
    );
    return others.length === 0
      ? prompt
      : { ...prompt, alsoEditedBy: others.map(({ id, record }) => record.name ?? id) };
  });
}

/** The edits of a sleeping session count too: to its user, it has not stopped. */
export function editedFilesOf({ watcher, record }: Session): readonly string[] {
  if (watcher) return [...(record.editedFiles ?? []), ...(watcher.activity().editedFiles ?? [])];
  return record.outcome?.next.is === 'nothing' ? [] : (record.editedFiles ?? []);
}

function identityOf({ record }: Session, file: string): string {
  const path = resolve(record.cwd, file);
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
