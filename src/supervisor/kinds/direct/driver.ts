import { randomUUID } from 'node:crypto';
import type { Input } from '../../../protocol/keeper';
import { MAX_JOURNAL_BYTES } from '../../../protocol/limits';
import type { Home } from '../../../system/state/home';
import { mayAllowBypass, STREAM_ARGS, STREAM_VARIABLES } from '../../claude/arguments';
import { requestInput } from '../../claude/control';
import { messageInput } from '../../claude/stream';
import type { SessionRecord } from '../../store/record';
import { conversationResource, firstMessageOf, planConversation } from '../conversation-plan';
import type { Driver, Launch, Plan } from '../driver';
import { withRunSettings } from '../run-settings';
import { readEvidence } from './evidence';
import { INITIALIZE_ID, OPENING_COST_ID } from './fold';
import { forgottenNotice, RESUMED, together, undeliveredNotice } from './notices';
import { hasUnfinishedWork, planRecovery } from './recovery';
import { loadState, replayOf } from './replay';
import { SERVER_CONFIG, serverStatusInput } from './servers';
import type { DirectState } from './state';
import { DirectWatcher } from './watcher';

type Recovery = { inputs: Input[] } & Pick<Plan, 'notice' | 'unseenReply'>;

export const directDriver: Driver = {
  can: { takeMessages: true, sleep: true, move: true },
  stopSignal: { name: 'SIGTERM' },
  resource: conversationResource,
  watch: (host) => new DirectWatcher(host),

  async plan(launch) {
    const { args, conversationIds, transcript } = await planConversation(launch, { canCut: true });
    const recovery = await recover(launch, transcript);
    const recovers = recovery.inputs.length > 0 || recovery.unseenReply !== undefined;
    const message = recovers ? undefined : await firstMessageOf(launch, transcript);
    const opening = [
      requestInput(INITIALIZE_ID, { subtype: 'initialize' }),
      // A resumed conversation brings a running total of its cost along, except after a kill.
      ...(args.some((arg) => arg.startsWith('--resume'))
        ? [requestInput(OPENING_COST_ID, { subtype: 'get_usage', skip_behaviors: true })]
        : []),
      serverStatusInput(0),
      ...recovery.inputs,
      // `claude` ignores a prompt among its arguments when it reads stream-json.
      ...(message ? [messageInput(randomUUID(), message)] : []),
    ];
    // Without this flag the mode cannot be switched to later. Belay checks each switch itself.
    const switchable = launch.settings.allowBypassPermissions && mayAllowBypass(launch.program.environment);
    return {
      args: [
        ...STREAM_ARGS,
        ...(switchable ? ['--allow-dangerously-skip-permissions'] : []),
        ...(await withRunSettings(launch, args)),
      ],
      variables: STREAM_VARIABLES,
      io: { is: 'pipes', opening, secret: SERVER_CONFIG },
      journalBytes: MAX_JOURNAL_BYTES,
      conversationIds,
      resumes: transcript !== undefined,
      notice: recovery.notice,
      unseenReply: recovery.unseenReply,
    };
  },

  async replay(home, record, run) {
    const folder = home.runFolder(record.id, run.id);
    const replay = replayOf(folder, await loadState(folder, run.id), record);
    // What a crash left in the queue goes to the next run.
    const queue = run.endedFor ? [] : replay.details.queue;
    return {
      ...replay,
      details: {
        ...replay.details,
        queue,
        backgroundTasks: [],
        commands: [],
        compacting: false,
        runningShell: undefined,
      },
    };
  },

  async abandon(home, record) {
    return undeliveredNotice((await leftBehind(home, record))?.messages ?? []);
  },
};

/** The last state of the session's last run, unless the user cancelled its work. */
async function leftBehind(home: Home, record: SessionRecord): Promise<DirectState | undefined> {
  const last = record.runs.at(-1);
  if (last?.kind !== 'direct' || (last.endedFor && last.endedFor !== 'sleep')) return undefined;
  return loadState(home.runFolder(record.id, last.id), last.id);
}

async function recover({ home, record }: Launch, transcript?: string): Promise<Recovery> {
  const state = await leftBehind(home, record);
  if (!state) return { inputs: [] };
  const evidence = await readEvidence(transcript, state);
  const inputs = planRecovery(state, evidence, randomUUID());
  const notice = together(inputs.length > 0 && RESUMED, forgottenNotice(state, evidence));
  const finishedUnseen = hasUnfinishedWork(state) && evidence.answered && inputs.length === 0;
  return { inputs, notice, unseenReply: finishedUnseen ? evidence.reply : undefined };
}
