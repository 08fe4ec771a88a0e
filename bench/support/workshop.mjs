import build from '../../dev/build.mjs';
import { Machine } from './machine.mjs';

/** A fresh build, and all that the current measure has set up around it. */
export class Workshop {
  #undo = [];

  constructor() {
    process.once('exit', build({ provide: (_, dist) => (this.dist = dist) }));
  }

  async machine() {
    const machine = await Machine.create(this.dist);
    this.defer(() => machine.dispose());
    return machine;
  }

  /** Runs when the measure ends, however it does; the last to be deferred runs first. */
  defer(undo) {
    this.#undo.push(undo);
  }

  async clear() {
    while (this.#undo.length > 0) await Promise.resolve().then(this.#undo.pop()).catch(console.error);
  }
}
