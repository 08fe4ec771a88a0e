import { oneLine } from '../../../common/text';
import type { Change, Details } from '../../../protocol/conversation';
import type { Frame } from '../../../protocol/frames';
import { MAX_NAME_LENGTH } from '../../../protocol/limits';
import type { Prompt } from '../../../protocol/session';
import type { Answer } from '../../../protocol/sessions';
import { configDirInAnswer } from '../../claude/config-dir';
import { requestInput } from '../../claude/control';
import { SIGNED_OUT } from '../../claude/items';
import { answerInput, refusalInput } from '../../claude/stream';
import type { EndReason } from '../../store/record';
import type { Activity, Replay, RunHost, Verdict, Watcher } from '../driver';
import { DirectAgent } from './agent';
import { loadCheckpoint, saveCheckpoint } from './checkpoint';
import { INITIALIZE_ID, MAX_MESSAGE_IDS } from './fold';
import { step } from './narrate';
import { detailsOf, replayOf } from './replay';
import { serverCheckDelay, serverStatusInput } from './servers';
import { initialState, isWorking, openTurnOf, type DirectState } from './state';
import { judge } from './verdict';

const CHECKPOINT_AFTER_MS = 3_000;

/** Folds a live Direct Session's frames, and passes what they show on to its viewers and its session. */
export class DirectWatcher implements Watcher {
  readonly agent: DirectAgent;
  private state: DirectState;
  private detailsSent: string | undefined;
  private cancelCheckpoint: (() => void) | undefined;
  private cancelServerCheck: (() => void) | undefined;
  /** An earlier supervisor has acted on a `/rename` from before this, and the user may have chosen a name since. */
  private readonly watchingSince: number;

  constructor(private readonly host: RunHost) {
    this.state = loadCheckpoint(host.run.folder) ?? initialState(host.run.id);
    this.agent = new DirectAgent(host.run, () => this.state);
    this.watchingSince = host.clock.now();
  }

  get seq(): number {
    return this.state.seq;
  }

  accept(frames: Frame[]): void {
    const changes: Change[] = [];
    let size = 0;
    for (const frame of frames) {
      const before = this.state;
      const { state, changes: told, response, shell, chosen: { model, effort, name } = {} } = step(before, frame);
      this.state = state;
      this.agent.noteFrame(before, response);
      if (state.lastTurn && state.lastTurn !== before.lastTurn) this.report();
      const configDir = response?.subtype === 'success' && configDirInAnswer(response.response);
      if (configDir) this.host.report({ configDir });
      if (model ?? effort) this.host.report({ model, effort });
      if (shell) this.host.report(shell);
      if (name && frame.at > this.watchingSince) this.host.report({ name: oneLine(name, MAX_NAME_LENGTH) });
      changes.push(...told);
      size += frame.data.length;
    }
    this.publish(changes, size);
    this.cancelCheckpoint ??= this.host.clock.after(CHECKPOINT_AFTER_MS, () => this.checkpoint());
  }

  pendingInputs(): string[] {
    return this.state.messages.map(({ id }) => id);
  }

  caughtUp(): void {
    const { gap, unsupported } = this.state;
    this.report();
    for (const id of unsupported) this.agent.sendOnce(refusalInput(id, 'Belay cannot show this kind of request.'));
    this.checkServers();
    if (gap && !gap.mended)
      this.agent.sendOnce(requestInput(`${INITIALIZE_ID}-after-${gap.seq}`, { subtype: 'initialize' }));
  }

  activity(): Activity {
    const { state } = this;
    const working = isWorking(state) ? 'working' : 'idle';
    return {
      status: state.prompts.length > 0 ? 'needs_input' : state.ready ? working : 'starting',
      prompts: state.prompts,
      problem: state.signedOut ? { error: SIGNED_OUT, errorCode: 'signed-out' } : undefined,
      mode: state.modes?.current,
      costUsd: this.costUsd(),
      editedFiles: state.editedFiles,
      backgroundTasks: [
        ...state.backgroundTasks.map(({ description }) => description),
        ...(state.shell ? [`!${oneLine(state.shell.command, MAX_NAME_LENGTH)}`] : []),
      ],
      sessionGrants: state.sessionGrants,
      runningShell: state.shell?.id,
      opening: state.opening,
      hadMessage: state.messageIds.length > 0,
      lastFrameAt: state.at,
      turn: openTurnOf(state),
      planLimits: state.planLimits,
    };
  }

  replay(): Replay {
    return replayOf(this.host.run.folder, this.state, this.host.record());
  }

  answer(prompt: Prompt, answer: Answer): Promise<boolean> {
    return this.agent.write(answerInput(prompt, answer));
  }

  async interrupt(): Promise<void> {
    await this.agent.ask({ subtype: 'interrupt' });
  }

  async interruptAndWithdraw(): Promise<string[]> {
    return (await this.agent.interruptAndWithdraw()).map(({ text }) => text);
  }

  conclude(endedFor: EndReason | undefined): Promise<Verdict> {
    const { host, state } = this;
    if (state.seq > 0) this.checkpoint();
    this.report();
    this.cancelServerCheck?.();
    this.agent.failOpenRequests();
    const { deaths, messageIds: earlierIds } = host.record();
    const run = { exit: host.run.exit, endedFor, startedAt: host.runRecord.startedAt };
    const verdict = judge({ ...run, state, deaths, autoResume: host.settings().autoResume, now: host.clock.now() });
    const messageIds = [...earlierIds, ...state.messageIds].slice(-MAX_MESSAGE_IDS);
    const changes = { deaths: 0, ...verdict.changes, messageIds, costUsd: this.costUsd() ?? null };
    return Promise.resolve({ ...verdict, changes });
  }

  private report(): void {
    const { firstWords, conversationId, modes, at, lastTurn } = this.state;
    const mode = modes ? { name: modes.current, at } : undefined;
    this.host.report({ firstWords, conversationId, mode, lastTurn: lastTurn ?? undefined });
  }

  private checkServers(): void {
    const delay = serverCheckDelay(this.state);
    if (delay === undefined) return;
    this.cancelServerCheck ??= this.host.clock.after(delay, () => {
      this.cancelServerCheck = undefined;
      if (this.state.servers?.stale) this.agent.sendOnce(serverStatusInput(this.state.servers.answers));
    });
  }

  private publish(changes: Change[], size: number): void {
    const details = detailsOf(this.state, this.host.record());
    const before = this.detailsSent;
    this.detailsSent = fingerprint(details);
    this.host.conversation.push(changes, this.detailsSent === before ? undefined : details, size);
  }

  /** A conversation that began elsewhere brings its cost along. */
  private costUsd(): number | undefined {
    const { opening, spent } = this.state.cost;
    return (this.host.record().costUsd ?? opening) + spent || undefined;
  }

  private checkpoint(): void {
    this.cancelCheckpoint?.();
    this.cancelCheckpoint = undefined;
    saveCheckpoint(this.host.run.folder, this.state);
  }
}

/** A queued message never changes, so its id stands for its text and images. */
function fingerprint(details: Details): string {
  return JSON.stringify({ ...details, queue: details.queue.map(({ id }) => id) });
}
