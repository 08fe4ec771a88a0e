import { Emitter } from '../../common/emitter';
import { findSessionIn } from '../../common/find-session';
import { within } from '../../system/timing';
import { BelayError } from '../../protocol/errors';
import { MAX_LIVE_SESSIONS } from '../../protocol/limits';
import type { SessionView } from '../../protocol/session';
import { attentionOf } from '../policies/attention';
import { editedFilesOf, withCollisions } from '../work/collisions';
import type { SessionRecord } from '../store/record';
import { Board } from './board';
import { Restarts } from './restarts';
import { Session, type Services } from './session';
import { viewOf } from './view';

/** A first listing waits this long for sessions to be found again. One with a hung keeper shows as `starting`. */
const RECOVERY_WAIT_MS = 3_000;

/** All sessions of this machine. */
export class Registry {
  readonly services: Services;
  readonly board = new Board();
  readonly restarts: Restarts;
  /** Settles when the sessions on record have been found again. */
  recovered: Promise<unknown> = Promise.resolve();
  private readonly sessions = new Map<string, Session>();
  private readonly editCounts = new WeakMap<Session, number>();
  private readonly changed = new Emitter<Session>();
  readonly onChange = this.changed.on;

  constructor(services: Omit<Services, 'admit'>) {
    this.services = { ...services, admit: (session, record) => this.admit(session, record) };
    this.restarts = new Restarts(services.peers);
    services.store.onFailureChange(() => this.board.warn('save', services.store.failure));
    services.peers.onHello(() => {
      for (const session of this.all()) {
        if (session.record.outcome?.next.is === 'restart' || !session.record.outcome || session.record.move) {
          session.environment ??= this.restarts.borrow(session);
        }
        this.publish(session);
      }
    });
  }

  all(): Session[] {
    return [...this.sessions.values()];
  }

  recover(records: SessionRecord[]): void {
    for (const record of records.toSorted((a, b) => a.createdAt - b.createdAt)) {
      try {
        const session = this.add(record);
        session.recover();
        this.publish(session);
      } catch (error) {
        console.error(`Session ${record.id} could not be recovered:`, error);
      }
    }
    this.recovered = within(RECOVERY_WAIT_MS, Promise.allSettled(this.all().map((session) => session.known())));
  }

  /** Clients see it from its first change on. */
  add(record: SessionRecord): Session {
    const session = new Session(this.services, record);
    this.sessions.set(record.id, session);
    session.onChange(() => this.publish(session));
    return session;
  }

  remove(session: Session): void {
    this.sessions.delete(session.id);
    this.restarts.cancel(session);
    this.board.remove(session.id);
  }

  has(id: string): boolean {
    return this.sessions.has(id);
  }

  /** By its id, or any unique prefix of it. */
  find(prefix: string): Session {
    return this.sessions.get(prefix) ?? findSessionIn(this.all(), prefix);
  }

  view(session: Session): SessionView {
    const { restarts } = this;
    const view = viewOf(session, {
      restartAt: restarts.timeOf(session),
      awaitsEnvironment: restarts.awaitsEnvironment(session),
    });
    const prompts = view.prompts.length > 0 ? withCollisions(session, view.prompts, this.all()) : view.prompts;
    return { ...view, prompts, attention: attentionOf(session.record, view) };
  }

  private publish(session: Session): void {
    if (this.sessions.get(session.id) !== session) return;
    this.restarts.review(session);
    this.board.put(this.view(session));
    this.changed.fire(session);
    this.reviewCollisions(session);
  }

  /** What one session has edited shows in the prompts of the others. */
  private reviewCollisions(session: Session): void {
    const count = editedFilesOf(session).length;
    if (count === (this.editCounts.get(session) ?? 0)) return;
    this.editCounts.set(session, count);
    for (const other of this.all()) if (this.board.get(other.id)?.prompts.length) this.board.put(this.view(other));
  }

  private admit(session: Session, record: SessionRecord): void {
    const resourceOf = (of: SessionRecord): string | undefined => this.services.drivers[of.kind].resource(of);
    const live = this.all().filter((other) => other !== session && other.phase.is !== 'ended');
    const resource = resourceOf(record);
    const rival = resource && live.find((other) => resourceOf(other.record) === resource);
    if (rival)
      throw new BelayError(`Session ${rival.id} already has the ${resource}. Open that session, or stop it first.`);
    const served = record.kind === 'server' ? undefined : record.conversationIds.at(-1);
    const bridge = live.find(({ id }) =>
      this.board.get(id)?.conversations.some(({ conversationId }) => conversationId === served),
    );
    if (bridge) throw new BelayError(`The bridge ${bridge.id} is running this conversation. Stop the bridge first.`);
    if (live.length >= MAX_LIVE_SESSIONS) {
      throw new BelayError(`${MAX_LIVE_SESSIONS} sessions are running, which is the limit. Stop one first.`);
    }
  }
}
