import { randomUUID } from 'node:crypto';
import type { Input } from '../../protocol/keeper';
import { MAX_JOURNAL_BYTES } from '../../protocol/limits';
import { mayAllowBypass, STREAM_ARGS, STREAM_VARIABLES } from '../claude/arguments';
import { requestInput } from '../claude/stream';
import { conversationResource, planConversation } from '../sessions/conversation-plan';
import type { Driver, Launch } from '../sessions/driver';
import { INITIALIZE_ID, OPENING_COST_ID } from './fold';
import { hasUnfinishedWork, planRecovery, readEvidence } from './recovery';
import { loadState } from './replay';
import { DirectWatcher } from './watcher';

export const directDriver: Driver = {
  stopSignal: { name: 'SIGTERM' },
  servesWithoutKeeper: false,
  resource: conversationResource,
  watch: (session, run) => new DirectWatcher(session, run),

  async plan(launch) {
    const { args, conversationIds, transcript, notice } = await planConversation(launch);
    const unfinished = await unfinishedWork(launch, transcript);
    const opening = [
      requestInput(INITIALIZE_ID, { subtype: 'initialize' }),
      // A resumed conversation brings a running total of its cost along, except after a kill.
      ...(args.some((arg) => arg.startsWith('--resume'))
        ? [requestInput(OPENING_COST_ID, { subtype: 'get_usage', skip_behaviors: true })]
        : []),
      ...unfinished,
    ];
    // Without this flag the mode cannot be switched to later. Belay checks each switch itself.
    const switchable = launch.settings.allowBypassPermissions && mayAllowBypass(launch.program.environment);
    return {
      args: [...STREAM_ARGS, ...(switchable ? ['--allow-dangerously-skip-permissions'] : []), ...args],
      variables: STREAM_VARIABLES,
      io: { is: 'pipes', opening },
      journalBytes: MAX_JOURNAL_BYTES,
      conversationIds,
      notice:
        unfinished.length > 0 ? 'Claude was cut off with work unfinished. Belay has resumed the conversation.' : notice,
    };
  },
};

async function unfinishedWork({ home, record }: Launch, transcript: string | undefined): Promise<Input[]> {
  const last = record.runs.at(-1);
  if (last?.kind !== 'direct' || (last.endedFor && last.endedFor !== 'sleep')) return [];
  const state = await loadState(home.runFolder(record.id, last.id), last.id);
  return hasUnfinishedWork(state) ? planRecovery(state, await readEvidence(transcript, state), randomUUID()) : [];
}
