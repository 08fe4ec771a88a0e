import { Terminal } from '@xterm/headless';
import { TerminalViewer } from '../../src/client/terminal-viewer';
import { until } from '../../dev/until.mjs';

/** A terminal that a test can read. Like a real one, it answers any query that reaches it. */
export class Screen {
  readonly terminal: Terminal;

  constructor(
    readonly type: (keys: string) => void,
    size = { columns: 100, rows: 30 },
  ) {
    this.terminal = new Terminal({ cols: size.columns, rows: size.rows, scrollback: 50_000, allowProposedApi: true });
    this.terminal.onData(type);
  }

  write(data) {
    return new Promise<void>((resolve) => this.terminal.write(data, resolve));
  }

  /** The screen, with its scrollback if asked. */
  text(scrollback = false) {
    const buffer = this.terminal.buffer.active;
    const rows = Array.from({ length: buffer.length }, (_, row) => row).slice(scrollback ? 0 : buffer.baseY);
    return rows
      .map((row) => buffer.getLine(row).translateToString().trimEnd())
      .join('\n')
      .trimEnd();
  }

  shows(text) {
    return until(
      () => this.text(),
      (shown) => shown.includes(text),
    );
  }

  /** Presses a key until `worked` says so, as `claude` ignores a choice made in a dialog's first 150 ms. */
  pressUntil(key, worked) {
    return until(() => (this.type(key), worked()));
  }

  /** Types a message to `claude`. Enter comes apart from it, or it would be taken for part of a paste. */
  async submit(text) {
    this.type(text);
    await this.shows(text);
    this.type('\r');
  }
}

/** Attaches a viewer to a session. While `hold` has a promise, the viewer reads no further. */
export async function view(box, id, size = { columns: 100, rows: 30 }) {
  const viewer = new TerminalViewer(await box.connect(), id, size);
  const screen = Object.assign(new Screen((keys) => viewer.type(keys), size), {
    viewer,
    snapshots: 0,
    hold: undefined,
    ended: undefined,
  });
  screen.ended = viewer.watch('\x1bc\x1b[3J', async (data) => {
    if (data.startsWith('\x1bc')) screen.snapshots++;
    await screen.write(data);
    await screen.hold;
  });
  screen.ended.catch(() => {});
  await until(() => screen.snapshots);
  return screen;
}
