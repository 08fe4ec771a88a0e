import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { endProcessesOf, signal } from '../../dev/cleanup.mjs';
import { hangUp, httpError, overloaded, usageLimit } from '../../dev/scripted-model.mjs';
import { CUT_SIGNAL, updateBuild } from './build.mjs';

const LONGEST_STOP_MS = 3_000;
/** A fault follows a request to the model by up to this long, which is where journal and transcript disagree. */
const LONGEST_AIM_MS = 250;
/** With no request for this long, it strikes whatever is going on: a start-up, a wait, a launch. */
const PATIENCE_MS = 1_500;

const LONGEST_API_FAULT_MS = 4_000;

/** What every request gets, given the time at which that will end. */
const API_FAULTS = {
  overload: overloaded,
  'usage limit': usageLimit,
  'network outage': hangUp,
  'refused request': () => httpError(400, 'invalid_request_error', 'Refused'),
  'expired sign-in': () => httpError(401, 'authentication_error', 'OAuth token has expired'),
};

/** Every kind of fault, as often as it comes in one pass through the deck. */
export const DECK = [
  ...['client', 'supervisor', 'keeper', 'agent'].flatMap((role) => [`kill ${role}`, `stop ${role}`]),
  ...['kill supervisor', 'kill keeper', 'kill keeper', 'kill agent', 'kill agent', 'kill agent'],
  ...['cut supervisor', 'cut keeper', 'cut keeper'],
  'stop keeper, then kill it and its agent',
  'kill supervisor or keeper at a launch',
  ...Object.keys(API_FAULTS),
  ...['move', 'move', 'suspend', 'update', 'reboot'],
];

export class Faults {
  /** The pids that got SIGKILL. */
  killed = new Set();
  log = [];
  #lasting = [];

  constructor(machine, sessions, random) {
    Object.assign(this, { machine, sessions, random });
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

  /** Settles when no fault lasts any more. */
  async subside() {
    await Promise.all(this.#lasting);
  }

  /** Overloads the API until the work has been asked for, and for long enough after to end an impatient turn. */
  async overloadDuring(askForWork) {
    this.machine.model.fault = overloaded;
    await askForWork();
    await pause(LONGEST_API_FAULT_MS);
    this.machine.model.fault = () => undefined;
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
    if (kind in API_FAULTS) return this.#failApi(kind);
    if (kind === 'move') return this.#move();
    if (kind === 'suspend') return this.#suspend();
    if (kind === 'update') return this.#update();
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
    this.#lasting.push(pause(this.random.below(LONGEST_STOP_MS)).then(() => this.#send(pid, 'SIGCONT')));
    return true;
  }

  /** It counts once a request has met it. */
  async #failApi(kind) {
    const { model } = this.machine;
    const lastsMs = LONGEST_AIM_MS + this.random.below(LONGEST_API_FAULT_MS);
    const endsAt = Date.now() + lastsMs;
    this.log.push(`${Date.now()} ${kind} until ${endsAt}`);
    const met = once(model, 'work', { signal: AbortSignal.timeout(lastsMs) });
    model.fault = () => (Date.now() < endsAt ? API_FAULTS[kind](endsAt) : undefined);
    this.#lasting.push(pause(lastsMs));
    return met.catch(() => false);
  }

  /** It counts once it is on record. Later faults meet it on its way. */
  async #move() {
    const { id } = this.random.pick(this.sessions.filter(({ moves }) => moves));
    const look = () => this.machine.session(id).catch(() => undefined);
    const before = await look();
    if (!before || before.movingTo) return false;
    const to = before.kind === 'direct' ? 'terminal' : 'direct';
    this.log.push(`${Date.now()} move ${id} to ${to}`);
    let ended = false;
    void this.machine.run(['move', id, '--to', to]).then(() => (ended = true));
    for (;;) {
      const [hadEnded, after] = [ended, await look()];
      if (after?.movingTo || after?.kind === to) return true;
      if (hadEnded) return false;
    }
  }

  /** The machine sleeps: every process stands still while the clock goes on. */
  async #suspend() {
    const pids = this.machine.pids().filter((pid) => signal(pid, 'SIGSTOP'));
    this.log.push(`${Date.now()} suspend`);
    await (this.machine.power = pause(this.random.below(LONGEST_STOP_MS)));
    for (const pid of pids) signal(pid, 'SIGCONT');
    return true;
  }

  /** The next command is of the new build, and replaces the supervisor. */
  #update() {
    const { machine, log } = this;
    updateBuild(machine.dist, (machine.dist = join(machine.root, `build-${log.push(`${Date.now()} update`)}`)));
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
