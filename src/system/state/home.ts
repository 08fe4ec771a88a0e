import { chmodSync, existsSync, statSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { BelayError, messageOf } from '../../protocol/errors';
import {
  createOnce,
  ifExists,
  isDraft,
  listFolder,
  makePrivateFolder,
  PRIVATE_FOLDER,
  randomHex,
  readText,
} from '../files';

/** Marks a folder such as /tmp, which must never be made private. */
const STICKY_BIT = 0o1000;

/** The state folder, and where each thing is in it. */
export class Home {
  readonly database: string;
  readonly backups: string;
  readonly sessions: string;
  readonly logs: string;
  readonly run: string;
  readonly runtime: string;
  readonly launcher: string;
  readonly supervisorLog: string;
  /** Exists from when the extension is uninstalled until a window connects. Nothing restarts by itself meanwhile. */
  readonly uninstalled: string;
  private readonly tokenPath: string;

  constructor(readonly root: string) {
    this.database = join(root, 'belay.db');
    this.backups = join(root, 'backups');
    this.sessions = join(root, 'sessions');
    this.logs = join(root, 'logs');
    this.run = join(root, 'run');
    this.runtime = join(root, 'runtime');
    this.launcher = join(root, 'bin', process.platform === 'win32' ? 'belay.cmd' : 'belay');
    this.uninstalled = join(this.run, 'uninstalled');
    this.tokenPath = join(this.run, 'token');
    this.supervisorLog = join(this.logs, 'supervisor.log');
  }

  static locate(): Home {
    const chosen = process.env.BELAY_HOME;
    return new Home(chosen ? resolve(chosen) : join(homedir(), '.belay', machineName()));
  }

  prepare(): void {
    try {
      this.checkOwn();
      if (ifExists(() => statSync(this.root).mode & STICKY_BIT)) throw new Error('it is shared with other users');
      for (const folder of [this.sessions, this.logs, this.run, this.runtime]) makePrivateFolder(folder);
      chmodSync(this.root, PRIVATE_FOLDER);
      this.token();
    } catch (error) {
      throw new BelayError(
        `Belay cannot use its state folder ${this.root} (${messageOf(error)}). ` +
          'Make it a folder of your own that you can write to, or point BELAY_HOME at one.',
      );
    }
  }

  /** The secret that both ends of every link prove. The first to need it makes it. */
  token(): string {
    const token = readText(this.tokenPath);
    if (token !== undefined) return token;
    createOnce(this.tokenPath, randomHex(32));
    return this.token();
  }

  /** Answers without a supervisor, so that a window with nothing to show starts none. */
  hasSessions(): boolean {
    return listFolder(this.sessions).length > 0;
  }

  sessionFolder(sessionId: string): string {
    return join(this.sessions, sessionId);
  }

  runFolder(sessionId: string, runId: string): string {
    return join(this.sessions, sessionId, runId);
  }

  /** Belay prunes and removes its folders whole, so it must not take over ones of the same name. */
  private checkOwn(): void {
    const isOurs = (): boolean => existsSync(this.tokenPath) || existsSync(this.database);
    if (isOurs()) return;
    const folders = [this.sessions, this.logs, this.backups, this.run, this.runtime];
    const used = folders.find((folder) => !listFolder(folder).every(isDraft));
    // Asked again: another client may be setting the folder up right now, and it writes the token first.
    if (used && !isOurs()) throw new Error(`${used} has files that are not Belay's`);
  }
}

/** Linux hosts often share a home folder, and each would take the other's agents for dead. */
export function machineName(): string {
  if (process.platform !== 'linux') return 'local';
  return readText('/etc/machine-id')?.trim().slice(0, 12) || hostname();
}
