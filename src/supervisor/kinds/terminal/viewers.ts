import type { Link } from '../../../ipc/link';
import { ReadScreen, Resize, TypeKeys, type ScreenUpdate } from '../../../protocol/keeper';
import type { TerminalSize } from '../../../protocol/sessions';
import { withoutSuspend } from '../../claude/keys';
import type { Run } from '../../engine/run';

export interface Viewer {
  id: string;
  link: Link;
  size: TerminalSize;
}

/** The viewers of one PTY. Each reads from the keeper at its own pace; all that they share is the size. */
export class Viewers {
  lastTypedAt = 0;
  /** The one that typed last, or else the first to come. */
  private sizer: Viewer | undefined;
  private size: TerminalSize | undefined;
  private reading = 0;

  constructor(
    private readonly run: Run,
    private readonly onResize: (size: TerminalSize) => void,
  ) {}

  get any(): boolean {
    return this.reading > 0 || this.sizer?.link.closed === false;
  }

  async read(viewer: Viewer, cursor: number | undefined): Promise<ScreenUpdate> {
    this.reading++;
    try {
      await this.resize(viewer);
      const update = await this.run.call(ReadScreen, { cursor });
      // What a snapshot cannot hold, a repaint brings back.
      if (cursor === undefined && this.size) await this.run.call(Resize, { ...this.size, nudge: true });
      return update;
    } finally {
      this.reading--;
    }
  }

  async type(viewer: Viewer, keys: string): Promise<void> {
    // A terminal reports focus and the mouse's movement by itself; that is not the user typing.
    // eslint-disable-next-line no-control-regex
    if (!/^(\x1b\[(I|O|<35;\d+;\d+M|\?997;\dn))+$/.test(keys)) {
      this.sizer = viewer;
      this.lastTypedAt = Date.now();
    }
    // Both are sent before either is awaited, so that keys stay in order.
    await Promise.all([this.resize(viewer), this.run.tell(TypeKeys, { keys: withoutSuspend(keys) })]);
  }

  async resize(viewer: Viewer): Promise<void> {
    if (this.sizer && !this.sizer.link.closed && this.sizer.id !== viewer.id) return;
    this.sizer = viewer;
    if (viewer.size.columns === this.size?.columns && viewer.size.rows === this.size.rows) return;
    this.size = viewer.size;
    this.onResize(viewer.size);
    await this.run.call(Resize, viewer.size);
  }

  detach(viewerId: string): void {
    if (this.sizer?.id === viewerId) this.sizer = undefined;
  }
}
