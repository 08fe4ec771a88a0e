// Both Node and the DOM have it, and this folder has the types of neither.
declare const console: { error(...parts: unknown[]): void };

export interface Disposable {
  dispose(): void;
}

/** An event with one typed value. `on` has the shape of VS Code's events. */
export class Emitter<Value = void> {
  private readonly listeners = new Set<(value: Value) => void>();

  readonly on = (listener: (value: Value) => void): Disposable => {
    this.listeners.add(listener);
    return { dispose: () => this.listeners.delete(listener) };
  };

  /** A listener that throws is logged. It stops neither the other listeners nor the caller. */
  fire(value: Value): void {
    for (const listener of [...this.listeners]) {
      try {
        listener(value);
      } catch (error) {
        console.error('A listener failed:', error);
      }
    }
  }
}

/** Settles the next time that the event fires. */
export function nextEvent(on: (listener: () => void) => Disposable): Promise<void> {
  return new Promise((resolve) => {
    const listener = on(() => {
      listener.dispose();
      resolve();
    });
  });
}
