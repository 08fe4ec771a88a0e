// Follows the turns of a `claude` in a PTY. Hooks tell only of a turn that ends well. The rest is read from the
// transcript, and a wait from the screen.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DescribeScreen } from '../../../protocol/keeper';
import { ifRoom, readJson, replaceFile } from '../../../system/files';
import { retryOnScreen } from '../../claude/retry-line';
import type { RunHost } from '../driver';
import type { EndedTurn, OpenTurn, Retry } from '../turn';
import { readLastMessage, type LastMessage } from './last-message';
import type { TerminalState } from './state';

/** Also the time that the transcript gets to catch up with a turn's end. It needs about a tenth of it. */
const LOOK_EVERY_MS = 1_000;
/** A whole reply is followed by a Stop hook, which a busy machine can hold up for seconds. */
const STOP_HOOK_MS = 10_000;
/** The screen is lost with the machine, so a wait is also kept in the run's folder. */
const RETRY_FILE = 'retry.json';

/** What is known of the terminal at one moment. */
export interface Sighting extends Pick<TerminalState, 'promptedAt' | 'stop'> {
  /** `dialog` is one of the terminal's own, which can be open in a turn or between turns. */
  is: 'busy' | 'dialog' | 'idle';
  since: number | undefined;
}

export class TerminalTurns {
  turn: OpenTurn | undefined;
  /** All that happened up to this time belongs to turns that have ended. */
  private endedAt: number;
  private sighting: Sighting | undefined;
  /** When Belay first saw the turn under way at rest. */
  private restingAt: number | undefined;
  private cancelLook: (() => void) | undefined;
  private readonly retryPath: string;

  constructor(private readonly host: RunHost) {
    const { lastTurn } = host.record();
    this.endedAt = lastTurn?.run === host.run.id ? lastTurn.at : host.runRecord.startedAt - 1;
    this.retryPath = join(host.run.folder, RETRY_FILE);
  }

  /** Until its first sighting, the terminal may be in a turn without showing it. */
  get known(): boolean {
    return this.sighting !== undefined;
  }

  update(sighting: Sighting): void {
    const { promptedAt, stop, is, since = 0 } = sighting;
    if (stop?.event === 'Stop' && stop.at > this.endedAt && (is !== 'busy' || promptedAt > stop.at)) {
      // The user's own Stop hooks keep a terminal working after Belay's has reported.
      const at = promptedAt > stop.at ? stop.at : Math.max(stop.at, since);
      const startedAt = this.turn?.startedAt ?? Math.min(promptedAt || stop.at, stop.at);
      this.end({ order: stop.at, startedAt, progressed: true, outcome: 'done', at, text: stop.reply ?? '' });
    }
    this.sighting = sighting;
    // A turn that `claude` begins by itself has no prompt.
    const startedAt = [promptedAt, is === 'busy' ? since : 0, stop?.at ?? 0].find((at) => at > this.endedAt);
    if (startedAt) this.turn ??= this.begin(startedAt);
    this.restingAt = this.isAtRest() ? (this.restingAt ?? this.host.clock.now()) : undefined;
    this.lookSoon();
  }

  /** Belay has pressed Esc. */
  noteInterrupt(): void {
    if (this.turn) this.turn = { ...this.turn, retry: undefined, interrupted: true };
  }

  /** For when `claude` has ended. A turn that is still open afterwards was cut off. */
  async conclude(): Promise<void> {
    this.cancelLook?.();
    const last = this.turn && (await readLastMessage(this.host.record()));
    if (this.isAtRest() || last?.outcome === 'done') this.endWith(last);
    this.sighting = undefined;
  }

  private begin(startedAt: number): OpenTurn {
    const saved = readJson(this.retryPath) as Retry | undefined;
    const retry = saved && saved.since >= startedAt ? saved : undefined;
    return { order: startedAt, startedAt, outputAt: startedAt, progressed: false, retry };
  }

  private isAtRest(): boolean {
    const { turn, sighting } = this;
    if (!turn || !sighting) return false;
    const failed = sighting.stop?.event === 'StopFailure' && sighting.stop.at > this.endedAt;
    return sighting.is === 'idle' || (sighting.is === 'dialog' && failed);
  }

  private lookSoon(): void {
    if (!this.turn || !this.sighting) return;
    this.cancelLook ??= this.host.clock.after(LOOK_EVERY_MS, () => {
      void this.look()
        .catch(console.error)
        .finally(() => {
          this.cancelLook = undefined;
          this.lookSoon();
          this.host.notify();
        });
    });
  }

  private async look(): Promise<void> {
    const { host, restingAt } = this;
    const restedMs = restingAt === undefined ? -1 : Math.abs(host.clock.now() - restingAt);
    const [last, screen] = await Promise.all([
      readLastMessage(host.record()),
      host.run.call(DescribeScreen, null).catch(() => undefined),
    ]);
    if (!this.turn || !this.sighting || this.restingAt !== restingAt) return;
    if (restedMs >= (last?.outcome === 'done' ? STOP_HOOK_MS : LOOK_EVERY_MS)) return this.endWith(last);
    if (last && last.at > this.turn.outputAt && !last.failure) {
      const doing = last.call ?? (last.text || undefined);
      this.turn = { ...this.turn, outputAt: last.at, doing, progressed: this.turn.progressed || doing !== undefined };
    }
    if (screen && !this.turn.interrupted) this.turn = { ...this.turn, retry: this.retryOn(screen.text) };
  }

  private retryOn(screen: string): Retry | undefined {
    const now = this.host.clock.now();
    const before = this.turn?.retry;
    const line = retryOnScreen(screen, now, this.host.run.environment?.TZ);
    if (line && line.attempt === before?.attempt && line.cause === before.cause) return before;
    const retry = line && { ...line, since: before?.since ?? now };
    if (retry) ifRoom(() => replaceFile(this.retryPath, JSON.stringify(retry)));
    else if (before) rmSync(this.retryPath, { force: true });
    return retry;
  }

  /** A terminal is also busy for a slash command or `!`, which are no turns: they have neither a prompt nor a reply. */
  private endWith(last: LastMessage | undefined): void {
    const { turn, sighting } = this;
    if (!turn || !sighting) return;
    const own = last && last.at > this.endedAt ? last : undefined;
    const at = Math.max(turn.startedAt, own?.at ?? 0, sighting.since ?? 0, sighting.stop?.at ?? 0);
    const prompted = sighting.promptedAt > this.endedAt;
    if (own && (prompted || own.outcome !== 'interrupted')) {
      const failure = own.failure && { ...own.failure, since: turn.retry?.since ?? own.at };
      const { order, startedAt, progressed } = turn;
      this.end({ order, startedAt, progressed, at, failure, outcome: own.outcome, text: own.text });
    }
    this.endedAt = Math.max(at, sighting.promptedAt);
    this.turn = this.restingAt = undefined;
  }

  private end(lastTurn: EndedTurn): void {
    this.host.report({ lastTurn });
    this.endedAt = lastTurn.at;
    this.turn = this.restingAt = undefined;
  }
}
