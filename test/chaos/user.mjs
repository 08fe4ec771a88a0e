// The user of a chaos run, who has nothing but the `belay` command, and whose commands get killed too.
import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { kindOf, messageFor } from './model.mjs';

const TASK_KINDS = ['talk', 'talk', 'free', 'free', 'allow', 'allow', 'deny'];
const LOOK_EVERY_MS = 300;
const LONGEST_THOUGHT_MS = 4_000;
/** Keeps a slow round within one page of history. */
const MAX_MESSAGES = 80;

export class User {
  /** As `belay ls` last showed them. */
  views = [];
  #sending = true;
  #present = true;
  #followers = new Set();

  constructor(machine, sessions, count) {
    Object.assign(this, { machine, sessions, count });
  }

  start(randomFor) {
    this.senders = this.sessions.map((session) => this.#send(session, randomFor(session.name)));
    this.watchers = [this.#attend(), ...this.sessions.map((session) => this.#follow(session))];
  }

  async stopSending() {
    this.#sending = false;
    await Promise.all(this.senders ?? []);
  }

  async leave() {
    this.#sending = this.#present = false;
    for (const child of this.#followers) child.kill('SIGKILL');
    await Promise.all([...(this.senders ?? []), ...(this.watchers ?? [])]);
  }

  async #send(session, random) {
    for (let number = 0; this.#sending && number < MAX_MESSAGES; number++) {
      const task = `${session.name}-${number}-${random.pick(TASK_KINDS)}`;
      // A message wakes a session at once, so most are held back to leave that to the automatic resume.
      const patient = random.below(4) > 0;
      const restarting = () => this.views.some(({ id, restartAt }) => id === session.id && restartAt);
      while (patient && this.#sending && restarting()) await pause(LOOK_EVERY_MS);
      const { code } = await this.machine.run(['send', session.id, messageFor(task)]);
      if (code === 0) session.acknowledged.push(task);
      this.count(code === 0 ? 'messages acknowledged' : code === 'SIGKILL' ? 'sends killed' : 'sends refused');
      // One message in three is followed at once by another, which has to queue.
      await pause(random.below(3) === 0 ? 0 : random.below(LONGEST_THOUGHT_MS));
    }
  }

  async #attend() {
    while (this.#present) {
      const { code, stdout } = await this.machine.run(['ls', '--json']);
      if (code === 0) this.views = JSON.parse(stdout);
      await Promise.all([...this.views.map((view) => this.#respond(view)), pause(LOOK_EVERY_MS)]);
    }
  }

  async #respond({ id, name, prompts, heldBack, error }) {
    if (heldBack && /times in a row/.test(error)) {
      this.count('resumed by hand after three deaths');
      await this.machine.run(['resume', id]);
    }
    for (const prompt of prompts) {
      const task = prompt.input.command.split(' ')[1];
      const verb = kindOf(task) === 'allow' ? 'allow' : 'deny';
      if (verb === 'allow') this.machine.noteApproval(name, task);
      if ((await this.machine.run([verb, id, prompt.id])).code === 0) this.count('prompts answered');
    }
  }

  async #follow(session) {
    while (this.#present) {
      const child = await this.machine.follow(session.id);
      const index = session.followed.push('') - 1;
      child.stdout.setEncoding('utf8').on('data', (text) => (session.followed[index] += text));
      this.#followers.add(child);
      if (!this.#present) child.kill('SIGKILL');
      await once(child, 'close');
      this.#followers.delete(child);
    }
  }
}
