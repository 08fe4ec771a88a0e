import { createHash } from 'node:crypto';

/** The same choices for the same seed. Each actor has its own, so that one's timing does not shift another's choices. */
export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** From 0 up to, and not including, the bound. */
  below(bound) {
    return createHash('sha256').update(`${this.seed}:${this.#drawn++}`).digest().readUInt32BE() % bound;
  }

  pick(list) {
    return list[this.below(list.length || 1)];
  }

  shuffled(list) {
    const rest = [...list];
    return list.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }
}
