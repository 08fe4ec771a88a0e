import { once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import { endProcessesOf, signal } from '../../dev/cleanup.mjs';
import { CUT_SIGNAL } from './build.mjs';

const LONGEST_STOP_MS = 3_000;
/** A fault follows a request to the model by up to this long, which is where journal and transcript disagree. */
const LONGEST_AIM_MS = 250;
/** With no request for this long, it strikes whatever is going on: a start-up, a wait, a launch. */
const PATIENCE_MS = 1_500;

/** Every kind of fault, as often as it comes in one pass through the deck. */
export const DECK = [
  ...['client', 'supervisor', 'keeper', 'agent'].flatMap((role) => [`kill ${role}`, `stop ${role}`]),
  ...['kill supervisor', 'kill keeper', 'kill keeper', 'kill agent', 'kill agent', 'kill agent'],
  ...['cut supervisor', 'cut keeper', 'cut keeper'],
  'stop keeper, then kill it and its agent',
  'kill supervisor or keeper at a launch',
  'reboot',
];

export class Faults {
  /** The pids that got SIGKILL. */
  killed = new Set();
  log = [];
  #stopped = [];

  constructor(machine, random) {
    Object.assign(this, { machine, random });
  }

  /** Gives each fault's kind once it has struck. One that finds no victim is tried again, and not counted. */
  async *strike() {
    for (;;) {
      for (const kind of this.random.shuffled(DECK)) {
        while (!(await this.#inject(kind, await this.#aim()))) await pause(LONGEST_AIM_MS);
        yield kind;
      }
    }
  }

  /** Settles when nothing is stopped any more. */
  async subside() {
    await Promise.all(this.#stopped);
  }

  /** The agent that has just asked the model, if any has. */
  async #aim() {
    await pause(this.random.below(2 * LONGEST_AIM_MS));
    const asked = once(this.machine.model, 'work', { signal: AbortSignal.timeout(PATIENCE_MS) });
    const [agent] = await asked.catch(() => []);
    await pause(this.random.below(LONGEST_AIM_MS));
    return agent;
  }

  async #inject(kind, agent) {
    if (kind === 'reboot') return this.#reboot();
    if (kind.endsWith('its agent')) return agent && this.#killUnseen(agent);
    if (kind.endsWith('launch')) return agent && this.#killAtLaunch(agent);
    const [verb, role] = kind.split(' ');
    const pids = this.machine.pids(role);
    const aimed = { agent: agent?.pid, keeper: agent?.keeper }[role];
    const anywhere = this.random.below(4) === 0;
    const pid = pids.includes(aimed) && !anywhere ? aimed : this.random.pick(pids);
    if (verb === 'stop') return this.#stop(pid);
    // Only a keeper that has an agent is sure to be listening for the signal; any other might die of it.
    if (verb === 'cut') return this.#send(role === 'keeper' ? agent?.keeper : pid, CUT_SIGNAL);
    return this.#send(pid, 'SIGKILL');
  }

  #stop(pid) {
    if (!this.#send(pid, 'SIGSTOP')) return false;
    this.#stopped.push(pause(this.random.below(LONGEST_STOP_MS)).then(() => this.#send(pid, 'SIGCONT')));
    return true;
  }

  /** What the agent does meanwhile never reaches the journal. */
  async #killUnseen({ pid, keeper }) {
    if (!this.#send(keeper, 'SIGSTOP')) return false;
    await pause(this.random.below(2 * LONGEST_AIM_MS));
    this.#send(pid, 'SIGKILL');
    this.#send(keeper, 'SIGKILL');
    return true;
  }

  /** Causes a launch, and strikes as soon as there is a new keeper: around its claim. */
  async #killAtLaunch(agent) {
    const before = this.machine.pids('keeper');
    if (!this.#send(agent.pid, 'SIGKILL')) return false;
    for (const late = AbortSignal.timeout(4 * PATIENCE_MS); !late.aborted; await pause(5)) {
      const keeper = this.machine.pids('keeper').find((pid) => !before.includes(pid));
      if (!keeper) continue;
      await pause(this.random.below(LONGEST_AIM_MS / 2));
      return this.#send(this.random.pick([keeper, this.machine.pids('supervisor')[0]]), 'SIGKILL');
    }
    return false;
  }

  /** Everything is stopped first, so that nothing gets to see anything else die. */
  async #reboot() {
    this.machine.power = Promise.resolve().then(() => {
      for (const pid of this.machine.pids()) if (signal(pid, 'SIGSTOP')) this.killed.add(pid);
      this.log.push(`${Date.now()} reboot`);
      return endProcessesOf(this.machine.root);
    });
    await this.machine.power;
    return true;
  }

  /** Only ever to a process of this machine. */
  #send(pid, name) {
    if (!this.machine.pids().includes(pid) || !signal(pid, name)) return false;
    if (name === 'SIGKILL') this.killed.add(pid);
    this.log.push(`${Date.now()} ${name} ${pid}`);
    return true;
  }
}
