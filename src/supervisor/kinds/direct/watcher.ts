import type { SDKControlResponse } from '@anthropic-ai/claude-agent-sdk';
import { oneLine } from '../../../common/text';
import { randomHex } from '../../../system/files';
import { Signal, withDeadline } from '../../../system/timing';
import type { Change, Details, QueuedMessage } from '../../../protocol/conversation';
import { BelayError } from '../../../protocol/errors';
import type { Frame } from '../../../protocol/frames';
import { Write, type Input } from '../../../protocol/keeper';
import { MAX_NAME_LENGTH } from '../../../protocol/limits';
import { knownMode, type Prompt } from '../../../protocol/session';
import type { Answer } from '../../../protocol/sessions';
import { SIGNED_OUT, textAndImages } from '../../claude/items';
import { answerInput, refusalInput, requestInput, type ControlRequest, type Initialized } from '../../claude/stream';
import type { Checkpoint } from '../../engine/journal';
import type { Run } from '../../engine/run';
import type { Activity, Verdict, Watcher } from '../../sessions/driver';
import type { Session } from '../../sessions/session';
import type { EndReason } from '../../store/record';
import { INITIALIZE_ID, MAX_MESSAGE_IDS } from './fold';
import { step } from './narrate';
import { checkpointOf, detailsOf } from './replay';
import { initialState, isWorking, type DirectState, type Message } from './state';
import { judge } from './verdict';

/** Shorter than a client's own deadline, so that the user learns who it was that did not answer. */
const ASK_DEADLINE_MS = 12_000;
/** A message is durable by then, so this only bounds the wait for its frame. */
const SHOWN_WITHIN_MS = 5_000;
const CHECKPOINT_AFTER_MS = 3_000;

/** Folds a live Direct Session's frames, passes the changes on to its viewers, and talks to its `claude`. */
export class DirectWatcher implements Watcher {
  direct: DirectState;
  /** As viewers were last told. */
  private details: string | undefined;
  private readonly checkpoint: Checkpoint<DirectState>;
  private checkpointTimer: NodeJS.Timeout | undefined;
  private readonly asked = new Map<string, (response: SDKControlResponse['response']) => void>();
  private readonly folded = new Signal();
  private withdrawn: Message[] = [];
  /** Inputs that Belay sends of its own accord, so that each goes once. */
  private readonly volunteered = new Set<string>();
  /** A `/rename` from before this has been acted on, and the user may have chosen another name since. */
  private namedAt = Date.now();

  constructor(
    private readonly session: Session,
    private readonly run: Run,
  ) {
    this.checkpoint = checkpointOf(run.folder);
    this.direct = this.checkpoint.read() ?? initialState(run.id);
  }

  get seq(): number {
    return this.direct.seq;
  }

  accept(frames: Frame[]): void {
    const changes: Change[] = [];
    let size = 0;
    for (const frame of frames) {
      const { state, changes: told, message } = step(this.direct, frame);
      if (this.asked.size > 0) this.noteWithdrawn(state);
      this.direct = state;
      changes.push(...told);
      size += frame.data.length;
      if (frame.kind === 'out' && message?.type === 'control_response') this.deliverResponse(message);
    }
    this.publish(changes, size);
    this.folded.notify();
    this.checkpointTimer ??= setTimeout(() => this.saveCheckpoint(), CHECKPOINT_AFTER_MS);
  }

  pendingInputs(): string[] {
    return this.direct.messages.map(({ id }) => id);
  }

  caughtUp(): void {
    const { gap, unsupported } = this.direct;
    this.updateRecord();
    for (const id of unsupported) this.volunteer(refusalInput(id, 'Belay cannot show this kind of request.'));
    if (gap && !gap.mended)
      this.volunteer(requestInput(`${INITIALIZE_ID}-after-${gap.seq}`, { subtype: 'initialize' }));
  }

  activity(): Activity {
    const state = this.direct;
    const working = isWorking(state) ? 'working' : 'idle';
    return {
      status: state.prompts.length > 0 ? 'needs_input' : state.ready ? working : 'starting',
      prompts: state.prompts,
      problem: state.signedOut ? { error: SIGNED_OUT, errorCode: 'signed-out' } : undefined,
      permissionMode: state.modes?.current,
      costUsd: this.costUsd(),
      editedFiles: state.editedFiles,
      backgroundTasks: state.backgroundTasks.map(({ description }) => description),
      finishedAt: state.finishedAt ?? undefined,
    };
  }

  /** Waits for the message's frame too, so that a listing right afterwards does not show the session as it was before. */
  async send(message: Input): Promise<void> {
    if (!(await this.write(message))) return;
    const deadline = Date.now() + SHOWN_WITHIN_MS;
    while (!this.direct.messageIds.includes(message.id) && Date.now() < deadline)
      await this.folded.wait(deadline - Date.now());
  }

  answer(prompt: Prompt, answer: Answer): Promise<boolean> {
    return this.write(answerInput(prompt, answer));
  }

  async interrupt(): Promise<void> {
    await this.ask({ subtype: 'interrupt' });
  }

  /** Sends a control request, and gives its response. The caller vouches for the type. */
  async ask(request: ControlRequest): Promise<unknown> {
    const id = `${request.subtype}-${randomHex(8)}`;
    const answered = new Promise<SDKControlResponse['response']>((resolve) => this.asked.set(id, resolve));
    try {
      await this.write(requestInput(id, request));
      const response = await withDeadline(answered, ASK_DEADLINE_MS, '').catch(() => undefined);
      if (!response) throw new BelayError('claude did not answer. Try again, or restart the session.');
      if (response.subtype === 'error') throw new BelayError(`claude refused: ${response.error}`);
      return response.response ?? {};
    } finally {
      this.asked.delete(id);
    }
  }

  async catchUp(): Promise<void> {
    await this.initialize();
  }

  async initialize(): Promise<Initialized> {
    return (await this.ask({ subtype: 'initialize' })) as Initialized;
  }

  /** The messages that a request, just answered, has taken out of the queue. */
  takeWithdrawn(ids: string[]): QueuedMessage[] {
    return this.withdrawn
      .splice(0)
      .flatMap(({ id, content }) => (ids.includes(id) ? { id, ...textAndImages(content) } : []));
  }

  /** Tells viewers of these changes, and of any change in the details. */
  publish(changes: Change[] = [], size = 0): void {
    const details = detailsOf(this.session.record, this.direct);
    const before = this.details;
    this.details = fingerprint(details);
    this.session.conversation.push(changes, this.details === before ? undefined : details, size);
  }

  conclude(endedFor: EndReason | undefined): Promise<Verdict> {
    const { record, services } = this.session;
    const state = this.direct;
    if (state.seq > 0) this.saveCheckpoint();
    this.updateRecord();
    for (const [request_id, resolve] of this.asked) resolve({ subtype: 'error', request_id, error: 'it has ended.' });
    const { autoResume } = services.store.settings;
    const run = { exit: this.run.exit, endedFor, startedAt: record.runs.at(-1)?.startedAt ?? 0 };
    const verdict = judge({ ...run, state, deaths: record.deaths, autoResume, now: Date.now() });
    const messageIds = [...record.messageIds, ...state.messageIds].slice(-MAX_MESSAGE_IDS);
    const changes = { deaths: 0, ...verdict.changes, messageIds, costUsd: this.costUsd() ?? null };
    return Promise.resolve({ ...verdict, changes });
  }

  private write(input: Input): Promise<boolean> {
    return this.run.call(Write, input);
  }

  /** A conversation that began elsewhere brings its cost along. */
  private costUsd(): number | undefined {
    const { opening, spent } = this.direct.cost;
    return (this.session.record.costUsd ?? opening) + spent || undefined;
  }

  private updateRecord(): void {
    const { firstWords, conversationId, modes, typedModel, renamed } = this.direct;
    this.session.learn(firstWords, conversationId);
    if (typedModel && typedModel !== this.session.record.model) void this.session.update({ model: typedModel });
    if (renamed && renamed.at > this.namedAt) {
      this.namedAt = renamed.at;
      void this.session.update({ name: oneLine(renamed.name, MAX_NAME_LENGTH) });
    }
    // A mode that came from the user's own Claude Code settings is left to those.
    const chosen = modes && (modes.current !== modes.first || this.session.record.permissionMode !== null);
    const permissionMode = chosen ? knownMode(modes.current) : undefined;
    if (permissionMode && permissionMode !== this.session.record.permissionMode)
      void this.session.update({ permissionMode });
  }

  private noteWithdrawn(next: DirectState): void {
    const gone = this.direct.messages.filter(
      ({ id, started }) => !started && !next.messages.some((kept) => kept.id === id),
    );
    this.withdrawn = [...this.withdrawn, ...gone].slice(-MAX_MESSAGE_IDS);
  }

  private deliverResponse({ response }: Partial<SDKControlResponse>): void {
    if (response) this.asked.get(response.request_id)?.(response);
  }

  private volunteer(input: Input): void {
    if (this.volunteered.has(input.id)) return;
    this.volunteered.add(input.id);
    this.write(input).catch(() => this.volunteered.delete(input.id));
  }

  private saveCheckpoint(): void {
    clearTimeout(this.checkpointTimer);
    this.checkpointTimer = undefined;
    this.checkpoint.write(this.direct);
  }
}

/** A queued message never changes, so its id stands for its text and images. */
function fingerprint(details: Details): string {
  return JSON.stringify({ ...details, queue: details.queue.map(({ id }) => id) });
}
