import { SuggestFiles } from '../../protocol/direct';
import { hasCode, messageOf } from '../../protocol/errors';
import type { ClaudeCommand } from '../../protocol/slash-commands';
import { call } from '../host';
import { fetchListed, listedBeforeStop } from '../slash-commands/listed';
import { allCommands, namesOf } from '../slash-commands/table';
import { commandCompletions, fileCompletion, type Completion, type Trigger } from './trigger';

export interface Offer {
  completions: Completion[];
  error?: string;
}

/** Fetched once for each command that is typed, not at each key. */
let catalog: Promise<ClaudeCommand[]> | undefined;

/** The completions for the word that is being typed. Call it with no trigger when that word ends. */
export async function offerFor(trigger: Trigger | undefined): Promise<Offer> {
  if (!trigger) catalog = undefined;
  if (!trigger) return { completions: [] };
  const { sign, query } = trigger;
  try {
    if (sign === '@') return { completions: (await call(SuggestFiles, { query })).map(fileCompletion) };
    const commands = knownFor(query) ?? (await (catalog ??= fetchListed()));
    return { completions: commandCompletions(allCommands(commands), query) };
  } catch (error) {
    catalog = undefined;
    // In Restricted Mode a sleeping session is not woken for this, and a banner already says why.
    return { completions: [], error: hasCode(error, 'untrusted-workspace') ? undefined : messageOf(error) };
  }
}

/** A stopped session is started for the menu only once the word can no longer become a command that is known. */
function knownFor(query: string): ClaudeCommand[] | undefined {
  const listed = listedBeforeStop();
  return listed &&
    allCommands(listed)
      .flatMap(namesOf)
      .some((name) => name.startsWith(query))
    ? listed
    : undefined;
}
