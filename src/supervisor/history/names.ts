// A conversation's name. One that the user gave in Belay outlives its session, since Belay cannot write a transcript.
import { basename } from 'node:path';
import { oneLine } from '../../common/text';
import { MAX_NAME_LENGTH } from '../../protocol/limits';
import { findTranscript } from '../claude/transcript';
import type { SessionRecord } from '../store/record';
import type { Store } from '../store/store';
import { firstWordsIn, readOpening, readTitles } from './ends';

export type Names = Pick<Store, 'keepName' | 'keptName'>;

/** For a session that is being forgotten. A name that the user did not give is forgotten with it. */
export async function keepName(names: Names, { name, configDir, cwd, conversationIds }: SessionRecord): Promise<void> {
  if (name === null) return;
  let newest: string | undefined;
  for (const path of conversationIds.flatMap((id) => findTranscript(configDir, cwd, id) ?? [])) {
    const opening = await readOpening(path);
    if (opening.some((text) => oneLine(text, Array.from(name).length) === name)) return;
    if ((await readTitles(path)).generated === name) return;
    // After a /clear, the newest conversation may hold nothing else.
    if (!newest || firstWordsIn(opening) !== null) newest = path;
  }
  if (newest) names.keepName(conversationIdOf(newest), { name, overTitle: (await readTitles(newest)).custom });
}

/** Of the names that the user gave it in Belay and in `claude`, the later one. */
export function givenName(names: Names, path: string, customTitle: string | undefined): string | undefined {
  const kept = names.keptName(conversationIdOf(path));
  return kept && (customTitle === undefined || customTitle === kept.overTitle) ? kept.name : customTitle;
}

/** For a session that takes the conversation up. */
export async function nameOf(names: Names, path: string): Promise<string | null> {
  const { custom, generated } = await readTitles(path);
  const name = givenName(names, path, custom) ?? generated;
  return name === undefined ? firstWordsIn(await readOpening(path)) : oneLine(name, MAX_NAME_LENGTH);
}

export function conversationIdOf(path: string): string {
  return basename(path, '.jsonl');
}
