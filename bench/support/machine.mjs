// A sandbox with a client in this process, which uses Belay as a window does.
import { randomUUID } from 'node:crypto';
import { Sandbox } from '../../dev/sandbox.mjs';
import {
  applyChange,
  Client,
  CreateSession,
  followConversation,
  ForgetSession,
  Home,
  itemsOf,
  SendMessage,
  sessionWhen,
  WatchSessions,
} from './product.ts';
import { repeat, time } from './sampling.mjs';

export class Machine extends Sandbox {
  /** Finds or starts the supervisor. Sessions get `env` on top of the sandbox's environment. */
  async connect(env, settings) {
    this.client?.dispose();
    const introduce = () => ({ environment: { ...this.env, ...env }, settings });
    this.client = new Client({ home: new Home(this.belayHome), bundles: this.dist, introduce });
    // A supervisor inherits from the process that starts it.
    const own = process.env;
    process.env = this.env;
    const { supervisor } = await this.client.connect().finally(() => (process.env = own));
    this.supervisorPid = supervisor.pid;
    return this;
  }

  async create(choices) {
    return (await this.client.call(CreateSession, { folder: this.project, kind: 'direct', ...choices })).id;
  }

  /** Starts Direct Sessions, and leaves each idle after one turn. */
  populate(count) {
    return repeat(count, async () => {
      const id = await this.create();
      await (await this.view(id)).turn();
      return id;
    });
  }

  forget(id) {
    return this.client.call(ForgetSession, { id });
  }

  send(id, text) {
    return this.client.call(SendMessage, { id, messageId: randomUUID(), text });
  }

  idle(id) {
    return sessionWhen(this.client, id, ({ status }) => status === 'idle');
  }

  /** Opens a conversation, as a panel does. */
  async view(id) {
    const updates = followConversation(this.client, id);
    let items;
    const take = async () => {
      const { snapshot, changes } = (await updates.next()).value;
      if (snapshot) items = itemsOf(snapshot.items);
      for (const change of changes) applyChange(items, change);
      return [...items.values()].findLast(({ kind }) => kind === 'assistant')?.text ?? '';
    };
    let reply = await take();
    /** Follows the conversation until its newest reply has the ending, and gives that reply. */
    const replied = async (ending) => {
      while (!reply.endsWith(ending)) reply = await take();
      return reply;
    };
    /** Sends a message that has no script, watches the reply arrive, and waits until the session is idle. */
    const turn = async () => {
      const text = randomUUID();
      await Promise.all([this.send(id, text), replied(`You said: ${text}`)]);
      await this.idle(id);
    };
    return { replied, turn };
  }

  viewAll(ids) {
    return Promise.all(ids.map((id) => this.view(id)));
  }

  /** Follows the list of sessions from now on, as an open window does. */
  async watchList() {
    const { link } = await this.client.connect();
    // It ends with the link.
    const watch = (revision) =>
      link.call(WatchSessions, { revision }).then(
        (update) => void watch(update.revision),
        () => {},
      );
    watch();
  }

  async sessions() {
    return (await this.client.call(WatchSessions, {})).changed;
  }

  async keeperPids() {
    return (await this.sessions()).map(({ keeperPid }) => keeperPid);
  }

  /** The supervisor and the keepers. */
  async ownPids() {
    return [this.supervisorPid, ...(await this.keeperPids())];
  }

  /** The milliseconds from a SIGKILL of the supervisor until a client sees every session idle under the next. */
  async timeRecovery() {
    const { length } = await this.sessions();
    const { link } = await this.client.connect();
    return time(async () => {
      process.kill(this.supervisorPid, 'SIGKILL');
      await new Promise((closed) => link.onClose(closed));
      await this.connect();
      const idle = (await this.sessions()).filter(({ status }) => status === 'idle');
      if (idle.length !== length) throw new Error(`Only ${idle.length} of ${length} sessions were found again.`);
    });
  }

  async dispose() {
    this.client?.dispose();
    await super.dispose();
  }
}
