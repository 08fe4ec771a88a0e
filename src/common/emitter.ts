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

  fire(value: Value): void {
    for (const listener of [...this.listeners]) listener(value);
  }
}
