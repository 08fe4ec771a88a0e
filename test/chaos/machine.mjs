// The sandbox of a chaos run. Its witnesses are shell scripts that write to files, and know nothing of Belay.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn as spawnInPty } from 'node-pty';
import { processesOf } from '../../dev/cleanup.mjs';
import { PINNED_CLAUDE, Sandbox, SUBSCRIBER } from '../../dev/sandbox.mjs';

/** Notes each agent as it starts, with its keeper and any earlier agent of its session that is still alive. */
const LAUNCHER = `#!/bin/sh
case "$*" in *--add-dir=*)
  earlier=$(cut -d' ' -f1 agents.log | tail -n 5 | paste -sd, -)
  rivals=$(ps -ww -o args= -p "\${earlier:-1}" | grep -cF -- "--add-dir=$PWD")
  echo "$$ $PPID $rivals" >> agents.log
  . ./variables
esac
exec "$REAL_CLAUDE" "$@"
`;

const TOOL = `#!/bin/sh
echo "ran $1" >> tools.log
sleep "$2"
`;

/** With these, a failing API ends the turn at once, so that it is Belay that has to wait and continue. */
const IMPATIENT = 'export CLAUDE_CODE_RETRY_WATCHDOG=0 CLAUDE_CODE_MAX_RETRIES=1';

const ROLES = {
  supervisor: (text) => text.includes('supervisor.js'),
  keeper: (text) => text.includes('keeper.js'),
  agent: (text) => text.includes('--add-dir='),
  // A hook is the same program, but belongs to its agent.
  client: (text) => text.includes('cli.js') && !text.includes('BELAY_RUN='),
};

export class Machine extends Sandbox {
  /** Pending while the machine is off. */
  power = Promise.resolve();

  constructor(dist, model) {
    super(dist, model);
    const launcher = join(this.makeFolder('bin'), 'claude');
    writeFileSync(launcher, LAUNCHER, { mode: 0o755 });
    Object.assign(this.env, SUBSCRIBER, { BELAY_CLAUDE: launcher, REAL_CLAUDE: PINNED_CLAUDE });
  }

  /** Starts a session in a folder of its own, in which `./free` is allow-listed and `./gated` is not. */
  async startSession({ name, moves, impatient }) {
    const folder = this.makeFolder(name);
    for (const tool of ['free', 'gated']) writeFileSync(join(folder, tool), TOOL, { mode: 0o755 });
    for (const log of ['agents.log', 'tools.log']) writeFileSync(join(folder, log), '');
    writeFileSync(join(folder, 'variables'), impatient ? IMPATIENT : '');
    const options = ['--name', name, '--kind', moves ? 'terminal' : 'direct', '--permission-mode=default', '--trust'];
    return this.belay('new', folder, ...options, '--', `--add-dir=${folder}`, '--allowedTools=Bash(./free:*)');
  }

  async run(...args) {
    await this.power;
    return super.run(...args);
  }

  /** Starts `belay show --follow`. */
  async follow(id) {
    await this.power;
    const args = [join(this.dist, 'cli.js'), 'show', id, '--follow'];
    return spawn(process.execPath, args, { env: this.env, stdio: ['ignore', 'pipe', 'ignore'] });
  }

  /** Starts `belay attach` in a terminal. */
  async attach(id) {
    await this.power;
    return spawnInPty(process.execPath, [join(this.dist, 'cli.js'), 'attach', id], { env: this.env, cols: 120 });
  }

  /** The pids that have this role now; without one, all of the machine's. */
  pids(role) {
    return processesOf(this.root).flatMap(({ pid, text }) => (!role || ROLES[role](text) ? pid : []));
  }

  agentsOf(name) {
    return this.#lines(name, 'agents.log').map((line) => {
      const [pid, keeper, rivals] = line.split(' ').map(Number);
      return { pid, keeper, rivals };
    });
  }

  /** `ran TASK` and `approved TASK`, in the order in which they happened. */
  toolLogOf(name) {
    return this.#lines(name, 'tools.log');
  }

  noteApproval(name, task) {
    appendFileSync(join(this.root, name, 'tools.log'), `approved ${task}\n`);
  }

  #lines(name, file) {
    return readFileSync(join(this.root, name, file), 'utf8')
      .split('\n')
      .slice(0, -1);
  }
}
