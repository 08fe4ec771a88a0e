/** Saving copies every image, which is too slow to do at each key. */
const SAVE_WITH_IMAGES_MS = 500;

/** Saves what the user types: at each key, or in a pause when there are images. */
export class TypingSaver {
  private waiting?: { save: () => void; timer: number };

  /** `save` takes the place of one that still waits. */
  schedule(save: () => void, hasImages: boolean): void {
    clearTimeout(this.waiting?.timer);
    this.waiting = { save, timer: setTimeout(this.flush, SAVE_WITH_IMAGES_MS) };
    if (!hasImages) this.flush();
  }

  readonly flush = (): void => {
    const { waiting } = this;
    this.waiting = undefined;
    clearTimeout(waiting?.timer);
    waiting?.save();
  };
}
