import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { Emitter, type Disposable } from '../../common/emitter';

/** A value that components can watch. */
export class Store<Value> {
  private readonly changed = new Emitter<Value>();
  readonly onChange = this.changed.on;

  constructor(private current: Value) {}

  get value(): Value {
    return this.current;
  }

  set(value: Value): void {
    if (value !== this.current) this.changed.fire((this.current = value));
  }

  patch(change: Partial<Value>): void {
    this.set({ ...this.current, ...change });
  }
}

/** A part of a store's value. The component renders again only when that part changes. */
export function useSelected<Value, Part>(store: Store<Value>, select: (value: Value) => Part): Part {
  const part = select(store.value);
  const [, rerender] = useState({});
  useLayoutEffect(() => {
    const check = (value: Value): void => {
      if (select(value) !== part) rerender({});
    };
    check(store.value);
    const listener = store.onChange(check);
    return () => listener.dispose();
  });
  return part;
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSelected(store, (value) => value);
}

/** Listens to an event while the component is mounted, with the listener of its first render. */
export function useEvent<Value>(
  on: (listener: (value: Value) => void) => Disposable,
  listener: (value: Value) => unknown,
): void {
  useEffect(() => {
    const listening = on(listener);
    return () => listening.dispose();
  }, []);
}
