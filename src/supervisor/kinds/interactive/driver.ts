// An Interactive Session: a terminal session with Remote Control on.
import { basename } from 'node:path';
import { redact } from '../../../common/redact';
import { DescribeScreen } from '../../../protocol/keeper';
import { option } from '../../claude/arguments';
import { linkOf, linkOnScreen } from '../../claude/bridge-output';
import type { Run } from '../../engine/run';
import type { Activity, Driver, Verdict } from '../../sessions/driver';
import type { Session } from '../../sessions/session';
import { withOutput } from '../../sessions/verdicts';
import type { EndReason, RunRecord } from '../../store/record';
import { planTerminal, terminalDriver } from '../terminal/driver';
import { TerminalWatcher } from '../terminal/watcher';
import { LogFile } from '../bridge/log-file';
import { BridgeMonitor } from '../bridge/monitor';
import { judgeBridge, LATE } from '../bridge/verdict';

/** A restart would lose a message that is being typed, so it waits for the keyboard to be quiet. */
const QUIET_KEYBOARD_MS = 60_000;

export const interactiveDriver: Driver = {
  ...terminalDriver,
  stopSignal: { name: 'SIGINT', twice: true },
  watch: (session, run, record) => new InteractiveWatcher(session, run, record),

  async plan(launch) {
    const { home, record, run } = launch;
    const plan = await planTerminal(launch);
    const log = new LogFile(home, record.id, run);
    log.append();
    const name = record.name ?? basename(record.folder);
    return { ...plan, args: [...option('--remote-control', name), ...option('--debug-file', log.path), ...plan.args] };
  },
};

class InteractiveWatcher extends TerminalWatcher {
  private readonly monitor: BridgeMonitor;
  /** What it showed when it was last looked at, while it has not registered. */
  private screen = '';

  constructor(session: Session, run: Run, record: RunRecord) {
    super(session, run, record);
    this.monitor = new BridgeMonitor(session, run, record, () => this.review());
  }

  override caughtUp(): void {
    super.caughtUp();
    this.monitor.refresh();
  }

  override activity(): Activity {
    const terminal = super.activity();
    const { state, late, readyAt } = this.monitor.progress;
    const link = linkOf(state);
    if (link) return { ...terminal, link };
    const why = state.off ?? state.failure;
    if (why !== undefined) {
      const next = this.shouldReconnect() ? 'Belay restarts it once it is idle.' : 'It still works as a terminal.';
      const error = `Remote Control is off. ${state.refusal?.error ?? redact(why)} ${next}`;
      return { ...terminal, problem: { error, errorCode: state.refusal?.errorCode } };
    }
    if (late)
      return {
        ...terminal,
        status: 'error',
        problem: { error: withOutput(`${LATE} Open its terminal to see why.`, this.screen) },
      };
    return readyAt === undefined && terminal.status !== 'needs_input' ? { ...terminal, status: 'starting' } : terminal;
  }

  protected override judge(endedFor: EndReason | undefined): Verdict {
    const { monitor, run, session } = this;
    monitor.readLog();
    monitor.dispose();
    const { progress, aborted } = monitor;
    const leftByUser = run.exit?.code === 0 && !aborted;
    const refusedForGood = progress.state.refusal && !progress.state.refusal.retryMs;
    if (endedFor || leftByUser || refusedForGood) return super.judge(endedFor);
    return judgeBridge({ progress, exit: run.exit, deaths: session.record.deaths, now: Date.now() });
  }

  /** After a drop, and when Belay's own restart came before the network was back. */
  private shouldReconnect(): boolean {
    const { state, late } = this.monitor.progress;
    if (state.refusal && !state.refusal.retryMs) return false;
    return (
      state.failure !== undefined || (this.session.record.deaths > 0 && (late === true || state.refusal !== undefined))
    );
  }

  private review(): void {
    const { state, late } = this.monitor.progress;
    if (late || (state.connected && !state.shownLink)) void this.lookAtScreen();
    const { status, backgroundTasks } = super.activity();
    const idle = ['idle', 'running'].includes(status) && !backgroundTasks?.length && !this.state.background.scheduled;
    if (this.shouldReconnect() && idle && Date.now() - this.viewers.lastTypedAt > QUIET_KEYBOARD_MS)
      this.monitor.abort();
    this.session.notify();
  }

  private async lookAtScreen(): Promise<void> {
    const screen = await this.run.call(DescribeScreen, null).catch(() => undefined);
    if (!screen) return;
    const { state } = this.monitor;
    this.screen = screen.text;
    if (state.connected) this.monitor.update({ state: { ...state, shownLink: linkOnScreen(state, screen) } });
    this.session.notify();
  }
}
