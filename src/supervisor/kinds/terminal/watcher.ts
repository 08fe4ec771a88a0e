import type { Disposable } from '../../../common/emitter';
import type { Frame } from '../../../protocol/frames';
import { ReadScreen, Reply, TypeKeys, type ScreenUpdate } from '../../../protocol/keeper';
import { knownMode, type Prompt } from '../../../protocol/session';
import type { Answer, TerminalSize } from '../../../protocol/sessions';
import { presenceFolder, readPresence, type Presence } from '../../claude/presence';
import { decisionOf } from '../../claude/stream';
import type { Run } from '../../engine/run';
import type { Activity, Verdict, Watcher } from '../../sessions/driver';
import type { Session } from '../../sessions/session';
import { describeExit, failedToStart, STOPPED, withOutput } from '../../sessions/verdicts';
import type { EndReason, RunRecord } from '../../store/record';
import { watchFolder } from '../../watch-folder';
import { backgroundTasksOf, fold, INITIAL_STATE, openPrompts, statusFrom } from './state';
import { Viewers } from './viewers';

const ESCAPE = '\x1b';
/** The transcript lags the end of a turn by about a tenth of this. */
const TRANSCRIPT_LAG_MS = 1_000;

/** Follows a `claude` in a PTY through its hooks and its status file. */
export class TerminalWatcher implements Watcher {
  seq = 0;
  readonly viewers: Viewers;
  /** For viewers that had not seen the last output when the keeper went. */
  lastScreen: ScreenUpdate | undefined;
  protected state = INITIAL_STATE;
  private presence: Presence | undefined;
  private prompts: Prompt[] = [];
  private size: TerminalSize | undefined;
  private watching: Disposable | undefined;

  constructor(
    protected readonly session: Session,
    protected readonly run: Run,
    private readonly record: RunRecord,
  ) {
    this.viewers = new Viewers(run, (size) => (this.size = size));
  }

  accept(frames: Frame[]): void {
    const before = this.state.latest;
    this.state = frames.reduce(fold, this.state);
    this.seq = frames.at(-1)?.seq ?? this.seq;
    // Beside an older status, a Stop would pass for the end of a turn that goes on.
    if (this.state.latest?.pid) this.readStatus(this.state.latest.pid);
    const { conversation } = this.session;
    const turnEnded = this.state.latest !== before && this.state.latest?.event === 'Stop';
    if (turnEnded && conversation.watched) setTimeout(() => conversation.reset(), TRANSCRIPT_LAG_MS);
  }

  caughtUp(): void {
    const { configDir } = this.session.record;
    const pid = this.state.latest?.pid ?? this.run.findAgent()?.pid;
    if (pid === undefined) return;
    this.watching ??= watchFolder(
      presenceFolder(configDir),
      (name) => name === `${pid}.json`,
      () => this.caughtUp(),
    );
    this.readStatus(pid);
    this.updatePrompts();
    this.session.learn(this.state.firstWords, this.presence?.sessionId ?? this.state.latest?.conversationId ?? null);
    this.session.notify();
  }

  activity(): Activity {
    const { state, presence, prompts } = this;
    return {
      status: statusFrom(state, presence, prompts),
      prompts,
      permissionMode: state.mode,
      editedFiles: state.editedFiles,
      backgroundTasks: backgroundTasksOf(state, presence),
      finishedAt: state.latest?.event === 'Stop' ? state.latest.at : undefined,
      statusSince: presence?.statusUpdatedAt,
    };
  }

  answer(prompt: Prompt, answer: Answer): Promise<boolean> {
    const hookSpecificOutput = { hookEventName: 'PermissionRequest', decision: decisionOf(prompt, answer) };
    return this.run.call(Reply, { id: prompt.id, data: JSON.stringify({ hookSpecificOutput }) });
  }

  async interrupt(): Promise<void> {
    // Between turns, Esc means something else.
    if (['working', 'needs_input'].includes(statusFrom(this.state, this.presence, this.prompts)))
      await this.run.call(TypeKeys, { keys: ESCAPE });
  }

  async conclude(endedFor: EndReason | undefined): Promise<Verdict> {
    this.watching?.dispose();
    this.session.learn(this.state.firstWords, this.presence?.sessionId ?? this.state.latest?.conversationId ?? null);
    if (this.viewers.any) this.lastScreen = await this.run.call(ReadScreen, {}).catch(() => undefined);
    const { record } = this.session;
    // A mode that was chosen inside the terminal is kept, unless the session left modes to the user's own settings.
    const last = this.state.mode;
    const mode = last === 'bypassPermissions' && !record.bypassConfirmed ? undefined : knownMode(last);
    const permissionMode = record.permissionMode && (mode ?? record.permissionMode);
    const verdict = this.judge(endedFor);
    return { ...verdict, changes: { size: this.size ?? record.size, permissionMode, ...verdict.changes } };
  }

  protected judge(endedFor: EndReason | undefined): Verdict {
    const { exit } = this.run;
    if (endedFor || exit?.code === 0) return STOPPED;
    if (exit && !exit.signal && !this.state.latest) return failedToStart(exit, exit.screen);
    const error = withOutput(`${describeExit(exit)} Resume continues its conversation.`, exit?.screen);
    return { status: 'crashed', error, next: { is: 'nothing' } };
  }

  private readStatus(pid: number): void {
    const presence = readPresence(this.session.record.configDir, pid);
    // Before the first hook, a file under this pid may be one that a killed `claude` left behind.
    if (presence && (this.state.latest || (presence.startedAt ?? 0) >= this.record.startedAt)) this.presence = presence;
  }

  /** Releases the hooks of prompts that were answered in the terminal. */
  private updatePrompts(): void {
    this.prompts = openPrompts(this.state, this.presence);
    for (const { prompt } of this.state.requests) {
      if (!this.prompts.includes(prompt)) this.run.call(Reply, { id: prompt.id, data: '' }).catch(() => undefined);
    }
  }
}
