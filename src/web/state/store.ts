import { useLayoutEffect, useState } from 'preact/hooks';

/** An observable value that the whole page shares. */
export class Store<T> {
  private current: T;
  private readonly listeners = new Set<() => void>();

  constructor(initial: T) {
    this.current = initial;
  }

  get value(): T {
    return this.current;
  }

  set(value: T): void {
    if (Object.is(value, this.current)) return;
    this.current = value;
    for (const listener of [...this.listeners]) listener();
  }

  /** Calls `listener` after each change, and returns a function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

/** Returns a store's value, and renders the component again when it changes. */
export function useStore<T>(store: Store<T>): T {
  const [, redraw] = useState({});
  const drawn = store.value;
  useLayoutEffect(() => {
    if (!Object.is(drawn, store.value)) redraw({});
    return store.subscribe(() => redraw({}));
  }, [store, drawn]);
  return drawn;
}
