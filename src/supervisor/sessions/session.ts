import { rm } from 'node:fs/promises';
import { Emitter } from '../../common/emitter';
import type { Home } from '../../system/state/home';
import { isAlive } from '../../system/processes';
import { BelayError, messageOf } from '../../protocol/errors';
import type { Kind } from '../../protocol/session';
import type { SessionEvent } from '../../protocol/sessions';
import type { Environment } from '../../protocol/supervisor';
import { ConversationFeed } from '../conversation/feed';
import { removeRunFolder, Run } from '../engine/run';
import { endRunProcesses } from '../engine/run-processes';
import { startKeeper } from '../engine/start-keeper';
import type { Peers } from '../peers';
import type { EndReason, RunRecord, SessionRecord } from '../store/record';
import { hasStopMark, setStopMark } from '../store/stop-mark';
import type { Store } from '../store/store';
import type { Driver, Watcher } from './driver';
import { prepareLaunch } from './launch';
import { describeExit, keeperFailed } from './verdicts';

/** The transcript has the older history; these are kept for what it lacks. */
const KEPT_RUNS = 3;
/** A bridge goes through conversations without end, and every save writes their ids. */
const KEPT_CONVERSATIONS = 200;
const KEPT_EDITED_FILES = 100;
/** Nothing tells of an orphan's end, since it is nobody's child. */
const ORPHAN_CHECK_MS = 2_000;

export interface Services {
  home: Home;
  generation: number;
  store: Store;
  peers: Peers;
  drivers: Record<Kind, Driver>;
  /** Throws unless the session may go live with this record, as far as the other sessions are concerned. */
  admit(session: Session, record: SessionRecord): void;
}

export interface Attachment {
  run: Run;
  watcher: Watcher;
  /** Settles when the run has no more frames. */
  following: Promise<void>;
}

export type Phase =
  | { is: 'ended' }
  | { is: 'launching' }
  | ({ is: 'live' } & Attachment)
  /** Its keeper is gone, and not all of its other processes are. */
  | ({ is: 'orphan'; why: string } & Attachment);

/** One session's lifecycle, the same for every kind. Whatever starts or ends a process goes through `exclusively`. */
export class Session {
  phase: Phase = { is: 'ended' };
  /** Of its last launch. Only ever in memory. */
  environment: Environment | undefined;
  readonly conversation = new ConversationFeed(this);
  private readonly changed = new Emitter();
  readonly onChange = this.changed.on;
  private queue: Promise<unknown> = Promise.resolve();
  private forgotten = false;
  private orphanCheck: NodeJS.Timeout | undefined;

  constructor(
    readonly services: Services,
    public record: SessionRecord,
  ) {}

  get id(): string {
    return this.record.id;
  }

  /** Picks up a run that was on record when this supervisor started. */
  recover(): void {
    const run = this.record.runs.at(-1);
    if (!run || this.record.outcome) return;
    const reason = hasStopMark(this.services.home.runFolder(this.id, run.id)) ? 'stop' : run.endedFor;
    if (reason !== run.endedFor) void this.markLastRun(reason);
    this.attach(run);
    // The last supervisor died while it was ending this run.
    if (reason) this.inBackground(() => this.end(reason));
  }

  /** Settles when its state is known, which right after a start-up it is not. */
  async known(): Promise<void> {
    if (this.phase.is !== 'live') return;
    const { run } = this.phase;
    await run.known();
    if (run.state === 'over') await this.exclusively(() => Promise.resolve());
  }

  /** Runs one operation at a time, and each on a session whose run, if it is over, has been dealt with. */
  exclusively<Result>(operation: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(async () => {
      if (this.forgotten) throw new BelayError(`Session ${this.id} has been forgotten.`);
      if (this.phase.is === 'orphan' || (this.phase.is === 'live' && this.phase.run.state === 'over')) {
        await this.settleOrOrphan(this.phase);
      }
      return operation();
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  /** For an operation that nobody waits for. */
  inBackground(operation: () => Promise<unknown> = () => Promise.resolve()): void {
    this.exclusively(operation).catch((error: unknown) => {
      if (!this.forgotten) console.error(`Session ${this.id}:`, error);
    });
  }

  /** Starts a run of an ended session, with these changes to its record. When it refuses, nothing has changed. */
  async launch(environment: Environment, changes: Partial<SessionRecord> = {}): Promise<void> {
    const { home, store } = this.services;
    const before = this.record;
    this.services.admit(this, { ...before, ...changes });
    this.enter({ is: 'launching' });
    let prepared;
    try {
      prepared = await prepareLaunch(this.services, { ...before, ...changes }, environment);
      store.putSession((this.record = { ...prepared.record, name: changes.name ?? this.record.name }));
      await store.save();
    } catch (error) {
      if (prepared) store.putSession((this.record = before));
      this.enter({ is: 'ended' });
      throw error;
    }
    this.environment = environment;
    this.log(`Started claude as kind ${this.record.kind}.`);
    if (prepared.notice) this.log(prepared.notice, 'warning');
    const failure = await startKeeper(home, prepared.spec).catch((error: unknown) => error);
    // Whether a keeper that failed had got as far as its claim, recovery finds out in the usual way.
    this.attach(prepared.run, failure);
    if (failure instanceof Error) throw failure;
  }

  /** Ends the run with its tools, or throws and leaves the session as it was. */
  async end(reason: EndReason | undefined, force = false): Promise<void> {
    if (this.phase.is !== 'live' && this.phase.is !== 'orphan') return;
    const phase = this.phase;
    await this.markLastRun(reason);
    try {
      await endRunProcesses(phase.run.id, phase.run.findAgent(), force ? undefined : this.driver.stopSignal);
      await phase.run.drain(phase.following);
      await this.settle(phase);
    } catch (error) {
      await this.markLastRun(undefined);
      throw error;
    }
  }

  /** Says why the last run is, or was, ended. Stop must work with a full disk, so a failed save is no failure. */
  async markLastRun(endedFor: EndReason | undefined): Promise<void> {
    const last = this.record.runs.at(-1);
    if (!last) return;
    const { home, store } = this.services;
    await this.update({ runs: this.record.runs.with(-1, { ...last, endedFor }) });
    setStopMark(home.runFolder(this.id, last.id), endedFor === 'stop' && store.failure !== undefined);
  }

  async forget(): Promise<void> {
    const { home, store } = this.services;
    await rm(home.sessionFolder(this.id), { recursive: true, force: true, maxRetries: 3 });
    this.forgotten = true;
    this.conversation.reset();
    store.deleteSession(this.id);
    await store.trySave();
  }

  update(changes: Partial<SessionRecord>): Promise<void> {
    if (this.forgotten) return Promise.resolve();
    this.services.store.putSession((this.record = { ...this.record, ...changes }));
    this.notify();
    return this.services.store.trySave();
  }

  /** Takes in what a run has revealed: the first words of its conversation, and that conversation's id. */
  learn(name: string | null, conversationId: string | null): void {
    const { conversationIds } = this.record;
    if (name && !this.record.name) void this.update({ name });
    if (conversationId && conversationId !== conversationIds.at(-1)) {
      void this.update({
        conversationIds: [...conversationIds.filter((id) => id !== conversationId), conversationId].slice(
          -KEPT_CONVERSATIONS,
        ),
      });
    }
  }

  /** Adds to the event history, with the next save. A notice also shows in the conversation. */
  log(text: string, notice?: SessionEvent['notice']): void {
    this.services.store.addEvent(this.id, { at: Date.now(), text, notice });
    if (notice) this.conversation.reset();
    void this.services.store.trySave();
  }

  readonly notify = (): void => this.changed.fire();

  private get driver(): Driver {
    return this.services.drivers[this.record.kind];
  }

  private enter(phase: Phase): void {
    this.phase = phase;
    this.notify();
  }

  private attach(record: RunRecord, startFailure?: unknown): void {
    const run = new Run(record.id, this.services.home.runFolder(this.id, record.id), this.services, this.notify);
    run.startFailure = startFailure;
    const watcher = this.driver.watch(this, run, record);
    const following = run.follow(watcher);
    this.enter({ is: 'live', run, watcher, following });
    void following.then(() => this.inBackground());
  }

  private async settleOrOrphan(attachment: Attachment): Promise<void> {
    const agent = attachment.run.findAgent();
    try {
      if (this.driver.servesWithoutKeeper && agent && (await isAlive(agent))) {
        throw new BelayError('The bridge has lost its keeper. It may still be serving; restart it to be sure.');
      }
      await endRunProcesses(attachment.run.id, agent, this.driver.stopSignal);
      await this.settle(attachment);
    } catch (error) {
      if (this.phase.is !== 'orphan') this.log(messageOf(error));
      this.enter({ ...attachment, is: 'orphan', why: messageOf(error) });
      clearTimeout(this.orphanCheck);
      this.orphanCheck = setTimeout(() => this.inBackground(), ORPHAN_CHECK_MS);
    }
  }

  private async settle({ run, watcher }: Attachment): Promise<void> {
    const { runs } = this.record;
    const { editedFiles: edited = [], permissionMode: lastMode = this.record.lastMode } = watcher.activity();
    const editedFiles = [...new Set([...(this.record.editedFiles ?? []), ...edited])].slice(-KEPT_EDITED_FILES);
    const concluded = await watcher.conclude(runs.at(-1)?.endedFor);
    this.environment ??= run.environment;
    await run.release();

    const kept = (run.began ? runs : runs.slice(0, -1)).slice(-KEPT_RUNS);
    const { changes, notice, ...verdict } = run.startFailure && !run.began ? keeperFailed(run.startFailure) : concluded;
    this.phase = { is: 'ended' };
    this.log(verdict.error ?? describeExit(run.exit));
    if (notice) this.log(notice, 'warning');
    const outcome = { ...verdict, at: Date.now(), exitCode: run.exit?.code ?? null };
    const saved = this.update({ ...changes, runs: kept, outcome, editedFiles, lastMode });
    this.conversation.reset();
    await saved;
    for (const { id } of runs.filter((old) => !kept.includes(old))) {
      await removeRunFolder(this.services.home.runFolder(this.id, id));
    }
  }
}
