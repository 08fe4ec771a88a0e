// Which rows are in the page, and where it is scrolled. The page holds a window of rows and nothing for the rest, so
// no height is ever guessed. The window slides as the reader nears either end of it.
import type { Row } from './rows';

/** Several screens, even of one-line rows. */
const WINDOW_ROWS = 150;
/** A few of the longest replies; fewer rows then fill the window. */
const WINDOW_TEXT = 120_000;
/** Leaves room for what arrives after the reader scrolls up, so that nothing near them has to go. */
const FOLLOWING_SHARE = 2 / 3;
/** Starts a slide early enough that a fast wheel does not hit the end. */
const SLIDE_MARGIN_PX = 600;
/** Scroll positions are fractions, and a reader who is this close meant the bottom. */
const BOTTOM_SLACK_PX = 8;
/** Leaves the last line before a prompt in view. */
const ABOVE_PROMPT_PX = 32;

interface Owner {
  render(): void;
  /** The reader has scrolled to the first row that is loaded. */
  reachedStart(): void;
}

export class Viewport {
  readonly scroller: { current: HTMLDivElement | null } = { current: null };
  /** At the bottom, and staying there as the conversation grows. */
  following = true;

  private rows: Row[] = [];
  private start = 0;
  private end = 0;
  private firstKey: string | undefined;
  private lastTop = 0;
  private topBeforeRender = 0;
  /** A row, and how far below the top of the view it must be after the next render. */
  private anchor: { key: string; offset: number } | undefined;
  /** Each prompt is shown from its start only once, so that the reader can go on to its end. */
  private readonly shownFromStart = new WeakSet<Element>();
  private heldFor: Element | undefined;

  constructor(private readonly owner: Owner) {}

  get showsEnd(): boolean {
    return this.end === this.rows.length;
  }

  get showsStart(): boolean {
    return this.start === 0;
  }

  /** The rows to render. */
  select(rows: Row[]): Row[] {
    // A scroll that has not raised its event yet must not be undone by this render.
    this.stopIfScrolledUp();
    this.topBeforeRender = this.scroller.current?.scrollTop ?? 0;
    if (!this.following) this.anchor ??= this.topRow();
    this.rows = rows;
    const first = this.following ? undefined : this.indexOf(this.firstKey);
    this.start =
      first ?? (this.following ? this.reach(rows.length - 1, -1, FOLLOWING_SHARE) : Math.min(this.start, rows.length));
    this.end = this.following ? rows.length : Math.min(this.reach(this.start, 1) + 1, rows.length);
    this.firstKey = rows[this.start]?.key;
    return rows.slice(this.start, this.end);
  }

  readonly onResize = (): void => {
    if (this.stopIfScrolledUp()) this.owner.render();
    if (this.following) this.settle();
    else if (this.heldFor) this.release();
  };

  /** Puts the scroll position right after a render. */
  readonly settle = (): void => {
    const scroller = this.scroller.current;
    if (!scroller) return;
    const row = this.elementOf(this.anchor?.key);
    if (this.following) scroller.scrollTop = scroller.scrollHeight;
    else if (row && this.anchor) {
      const drift = this.offsetOf(row) - this.anchor.offset;
      // Setting the position ends a smooth scroll that is under way.
      if (Math.abs(drift) >= 1) scroller.scrollTop += drift;
    }
    this.anchor = undefined;
    // Only the reader's own movement counts in the next scroll event.
    this.lastTop = scroller.scrollTop - (this.following ? 0 : this.topBeforeRender - this.lastTop);
    this.showTallPrompt(scroller);
  };

  readonly onScroll = (): void => {
    const top = this.scroller.current?.scrollTop ?? 0;
    const moved = top - this.lastTop;
    if (this.stopIfScrolledUp()) this.owner.render();
    this.lastTop = top;
    if (this.following) return;
    if (moved < 0 && top < SLIDE_MARGIN_PX) {
      if (this.showsStart) this.owner.reachedStart();
      else this.slideTo();
    } else if (moved > 0 && !this.showsEnd && this.distanceToBottom() < SLIDE_MARGIN_PX) this.slideTo();
    else if (moved > 0 && this.showsEnd && this.distanceToBottom() <= BOTTOM_SLACK_PX) this.follow();
  };

  readonly follow = (): void => {
    this.following = true;
    this.lastTop = 0;
    this.owner.render();
  };

  /** Stops following, so that what the user unfolds opens downwards from where it is. */
  hold(): void {
    this.following = false;
  }

  /** Follows again if holding turned out to leave the view at the bottom. */
  release(): void {
    if (!this.following && this.showsEnd && this.distanceToBottom() <= BOTTOM_SLACK_PX) this.follow();
  }

  /** Brings a row to the top of the view. */
  reveal(key: string | undefined): void {
    this.following = false;
    if (key !== undefined) this.slideTo({ key, offset: 0 });
  }

  /** Scrolls something that is rendered to the middle of the view. */
  centre(target: Range | Element): void {
    const scroller = this.scroller.current;
    if (scroller) scroller.scrollTop += this.offsetOf(target) - scroller.clientHeight / 2;
    this.lastTop = scroller?.scrollTop ?? 0;
  }

  /** Slides the window so that there are rows on both sides of the one at the top of the view. */
  slideTo(anchor = this.topRow()): void {
    const index = this.indexOf(anchor?.key);
    if (index === undefined) return;
    this.anchor = anchor;
    this.firstKey = this.rows[this.reach(index, -1, 1 / 3)]?.key;
    this.owner.render();
  }

  elementOf(key: string | undefined): HTMLElement | undefined {
    return key === undefined ? undefined : this.elements().find((element) => element.dataset.key === key);
  }

  /** Stops at the start of a prompt that is taller than the view, and follows again once that has been answered. */
  private showTallPrompt(scroller: HTMLElement): void {
    if (this.heldFor?.isConnected === false) {
      this.heldFor = undefined;
      this.release();
    }
    const prompts = this.following ? Array.from(scroller.querySelectorAll<HTMLElement>('.prompt')) : [];
    const tall = prompts.find(
      (prompt) => !this.shownFromStart.has(prompt) && prompt.offsetHeight > scroller.clientHeight,
    );
    if (!tall) return;
    this.shownFromStart.add((this.heldFor = tall));
    this.hold();
    scroller.scrollTop += this.offsetOf(tall) - ABOVE_PROMPT_PX;
    this.lastTop = scroller.scrollTop;
    this.owner.render();
  }

  private stopIfScrolledUp(): boolean {
    const top = this.scroller.current?.scrollTop ?? 0;
    const leaves = this.following && top < this.lastTop && this.distanceToBottom() > BOTTOM_SLACK_PX;
    if (leaves) this.following = false;
    return leaves;
  }

  /** The furthest row from `from` that fits into that share of a window. */
  private reach(from: number, step: 1 | -1, share = 1): number {
    let index = Math.max(from, 0);
    for (let count = 1, text = 0; count < WINDOW_ROWS * share && text < WINDOW_TEXT * share; count++) {
      const next = this.rows[index + step];
      if (!next) break;
      text += next.part?.text.length ?? (next.item.kind === 'assistant' ? next.item.text.length : 0);
      index += step;
    }
    return index;
  }

  private indexOf(key: string | undefined): number | undefined {
    const index = this.rows.findLastIndex((row) => row.key === key);
    return index < 0 ? undefined : index;
  }

  private topRow(): { key: string; offset: number } | undefined {
    const elements = this.elements();
    const row = elements.find((element) => this.offsetOf(element) + element.offsetHeight > 0) ?? elements.at(-1);
    return row && { key: row.dataset.key ?? '', offset: this.offsetOf(row) };
  }

  private elements(): HTMLElement[] {
    return Array.from(this.scroller.current?.querySelectorAll<HTMLElement>('[data-key]') ?? []);
  }

  private offsetOf(row: Range | Element): number {
    return row.getBoundingClientRect().top - (this.scroller.current?.getBoundingClientRect().top ?? 0);
  }

  private distanceToBottom(): number {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = this.scroller.current ?? {};
    return scrollHeight - scrollTop - clientHeight;
  }
}
