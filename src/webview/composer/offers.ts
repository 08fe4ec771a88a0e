import { GetCatalog, SuggestFiles, type Catalog } from '../../protocol/direct';
import { hasCode, messageOf } from '../../protocol/errors';
import { call } from '../host';
import { allCommands } from '../slash-commands/table';
import { commandCompletions, fileCompletion, type Completion, type Trigger } from './trigger';

export interface Offer {
  completions: Completion[];
  error?: string;
}

/** Fetched once for each command that is typed, not at each key. */
let catalog: Promise<Catalog> | undefined;

/** The completions for the word that is being typed. Call it with no trigger when that word ends. */
export async function offerFor(trigger: Trigger | undefined): Promise<Offer> {
  if (!trigger) catalog = undefined;
  if (!trigger) return { completions: [] };
  const { sign, query } = trigger;
  try {
    if (sign === '@') return { completions: (await call(SuggestFiles, { query })).map(fileCompletion) };
    const { commands } = await (catalog ??= call(GetCatalog, {}));
    return { completions: commandCompletions(allCommands(commands), query) };
  } catch (error) {
    catalog = undefined;
    // In Restricted Mode a sleeping session is not woken for this, and a banner already says why.
    return { completions: [], error: hasCode(error, 'untrusted-workspace') ? undefined : messageOf(error) };
  }
}
