// A sandbox with the steps and the looks behind the scenes that integration tests share.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from '../../src/client/client';
import { Home } from '../../src/system/state/home';
import { listSegments } from '../../src/system/state/run-files';
import { parseFrames } from '../../src/protocol/frames';
import { Sandbox } from '../../dev/sandbox.mjs';
import { until } from '../../dev/until.mjs';

export class Box extends Sandbox {
  private readonly clients: Client[] = [];

  /** Starts a Direct Session and sends it a first message. */
  async start(text, ...options) {
    const id = await this.belay('new', ...options);
    await this.belay('send', id, text);
    return id;
  }

  /** Sends a message and waits for the end of its turn. */
  async turn(id, text) {
    await this.belay('send', id, text);
    return this.waitFor(id, 'idle');
  }

  /** The conversation, as `role: text`. */
  async said(id) {
    return (await this.json('show', id)).map(({ role, text }) => `${role}: ${text}`);
  }

  /** A `belay` command that keeps running. */
  spawn(...args) {
    const child = spawn(process.execPath, [join(this.dist, 'cli.js'), ...args], { cwd: this.project, env: this.env });
    const running = { child, output: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (running.output += text));
    return running;
  }

  /** A client in this process. With settings it acts as a window does. */
  async connect(settings?, env?) {
    // The command starts the supervisor, so that it gets the sandbox's environment.
    await this.belay('status');
    const introduce = () => ({ environment: { ...this.env, ...env }, settings });
    const client = new Client({ home: new Home(this.belayHome), bundles: this.dist, introduce });
    this.clients.push(client);
    await client.connect();
    return client;
  }

  /** Stores machine settings, as a window that has been open once leaves them. */
  async configure(settings) {
    (await this.connect(settings)).dispose();
  }

  runFolders(id) {
    const folder = join(this.belayHome, 'sessions', id);
    return readdirSync(folder).map((run) => join(folder, run));
  }

  /** The frames of all the session's runs, oldest run first: the folders' names are random. */
  journal(id) {
    return this.runFolders(id)
      .map((folder) => listSegments(folder).flatMap(({ path }) => parseFrames(readFileSync(path, 'utf8'))))
      .filter((frames) => frames.length > 0)
      .sort(([a], [b]) => a.at - b.at)
      .flat();
  }

  /** Waits for a terminal's Stop hook to report its `count`th turn, a moment after the reply, and gives the report. */
  async turnReported(id, count) {
    const stops = () => this.journal(id).filter(({ data }) => data.includes('"event":"Stop"'));
    return JSON.parse((await until(() => stops()[count - 1])).data);
  }

  /** Waits for `claude` to be idle after that too. It needs no supervisor. */
  async turnOver(id, count) {
    const { pid } = await this.turnReported(id, count);
    await until(() => this.read(join(this.home, `.claude/sessions/${pid}.json`)).includes('"status":"idle"'));
  }

  transcriptPath(conversationId) {
    return join(this.home, '.claude/projects', this.project.replace(/[^A-Za-z0-9]/g, '-'), `${conversationId}.jsonl`);
  }

  transcript(conversationId) {
    return this.read(this.transcriptPath(conversationId));
  }

  /** A file's text; empty while there is no such file. A relative path is in the project. */
  read(path) {
    const file = resolve(this.project, path);
    return existsSync(file) ? readFileSync(file, 'utf8') : '';
  }

  /** Waits for a tool to write its pid to a file. */
  pidIn(path) {
    return until(() => parseInt(this.read(path)));
  }

  /** Closes this process's clients, which would otherwise start a supervisor with the test runner's environment. */
  disconnect() {
    for (const client of this.clients) client.dispose();
  }

  async dispose() {
    this.disconnect();
    await super.dispose();
  }
}
